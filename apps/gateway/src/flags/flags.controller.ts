import { Body, Controller, HttpCode, HttpStatus, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { FlagDto, FlagSubmissionDto } from '@kimo/backend';
import { BusClient } from '@kimo/bus';
import { Access } from '../auth/access-level';
import { RequestId } from '../auth/authenticated-request';
import { ApiJsonResponse, ApiRoute } from '../openapi/api.decorators';
import { FlagReportDto, FlagVerdictDto } from './flags.dto';

// The adapter may read a Secret and JetStream, and then stop an instance, each with a timeout of its own.
const TIMEOUT_MS = 25_000;

/** Passes requests about flags to the adapter. Every route is a POST, because proxies log URLs and not bodies. */
@Controller('api/v1/admin/flags')
@Access('admin')
@ApiTags('admins')
export class FlagsController {
  constructor(private readonly bus: BusClient) {}

  @Post('verify')
  @HttpCode(HttpStatus.OK)
  @ApiRoute("Says whether a flag is correct for a team, incorrect, or another owner's.")
  @ApiJsonResponse(FlagVerdictDto)
  verifyFlag(@Body() submission: FlagSubmissionDto, @RequestId() requestId: string): Promise<FlagVerdictDto> {
    return this.bus.request('kimo.adapter.verify-flag', submission, { requestId, timeoutMs: TIMEOUT_MS });
  }

  @Post('lookup')
  @HttpCode(HttpStatus.OK)
  @ApiRoute('Which teams were given a flag, for which challenge and when.')
  @ApiJsonResponse(FlagReportDto)
  lookUpFlag(@Body() { flag }: FlagDto, @RequestId() requestId: string): Promise<FlagReportDto> {
    return this.bus.request('kimo.adapter.look-up-flag', { flag }, { requestId, timeoutMs: TIMEOUT_MS });
  }

  @Post('revoke')
  @HttpCode(HttpStatus.OK)
  @ApiRoute('Makes a flag incorrect for every team and challenge. This cannot be undone.')
  @ApiJsonResponse(FlagReportDto)
  revokeFlag(@Body() { flag }: FlagDto, @RequestId() requestId: string): Promise<FlagReportDto> {
    return this.bus.request('kimo.adapter.revoke-flag', { flag }, { requestId, timeoutMs: TIMEOUT_MS });
  }
}
