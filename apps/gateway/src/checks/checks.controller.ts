import { Controller, Get, HttpCode, HttpStatus, Param, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Principal } from '@kimo/backend';
import { Access } from '../auth/access-level';
import { Caller } from '../auth/authenticated-request';
import { ApiJsonResponse, ApiRoute } from '../openapi/api.decorators';
import { CheckDetailsDto, CheckRequestDto } from './check.dto';
import { ChecksService } from './checks.service';

@Controller('api/v1/admin/templates/:name/check')
@Access('admin')
@ApiTags('admins')
export class ChecksController {
  constructor(private readonly checks: ChecksService) {}

  @Get()
  @ApiRoute("A template's last check, with the solver's output and the challenge's log. Flags are masked.")
  @ApiJsonResponse(CheckDetailsDto)
  getCheck(@Caller() caller: Principal, @Param('name') name: string): CheckDetailsDto {
    return this.checks.getDetails(caller, name);
  }

  @Post()
  @HttpCode(HttpStatus.ACCEPTED)
  @ApiRoute("Asks for a new check. It has finished once the last check's requestCount has reached the one returned.")
  @ApiJsonResponse(CheckRequestDto, HttpStatus.ACCEPTED)
  requestCheck(@Caller() caller: Principal, @Param('name') name: string): Promise<CheckRequestDto> {
    return this.checks.request(caller, name);
  }
}
