import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdmissionConfig } from '@kimo/admission';
import type { Principal } from '@kimo/backend';
import { InstanceReader } from '../instances/instance-reader.service';
import { ApiJsonResponse, ApiRoute } from '../openapi/api.decorators';
import { Caller } from './authenticated-request';
import { MeDto } from './me.dto';

@Controller('api/v1/me')
@ApiTags('players')
export class MeController {
  constructor(
    private readonly admissionConfig: AdmissionConfig,
    private readonly reader: InstanceReader,
  ) {}

  @Get()
  @ApiRoute('Who the token is, and how many instances a team may run.')
  @ApiJsonResponse(MeDto)
  getMe(@Caller() caller: Principal): MeDto {
    const { player, playerName, team, teamName, admin } = caller;
    const quota = {
      maxInstances: this.admissionConfig.maxInstancesPerTeam,
      hiddenInstances: this.reader.countHiddenInQuota(caller),
    };
    return { player, playerName, team, teamName, admin, ...quota };
  }
}
