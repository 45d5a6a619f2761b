import { Body, Controller, HttpStatus, Post, Query, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Access } from '../auth/access-level';
import type { AuthenticatedRequest } from '../auth/authenticated-request';
import { waitMsOf, WaitQueryDto } from '../instances/instance-requests.dto';
import { InstanceWaiter } from '../instances/instance-waiter.service';
import { InstanceDto } from '../instances/instance.dto';
import { ApiJsonResponse, ApiRoute } from '../openapi/api.decorators';
import { StartInstanceDto } from './start-instance.dto';
import { StartService } from './start.service';

@Controller('api/v1/instances')
@ApiTags('players')
export class StartController {
  constructor(
    private readonly startService: StartService,
    private readonly waiter: InstanceWaiter,
  ) {}

  @Post()
  @Access('playerForTemplate')
  @ApiRoute("Starts a challenge (201), or gives the owner's live instance (200).")
  @ApiJsonResponse(InstanceDto, HttpStatus.OK)
  @ApiJsonResponse(InstanceDto, HttpStatus.CREATED)
  async startInstance(
    @Req() { caller, id: requestId, isTemplateAuthorized }: AuthenticatedRequest,
    // Nest validates the last parameter first, so an invalid query is reported before an invalid body.
    @Body() { template, team, player, preview, powChallenge, powNonce }: StartInstanceDto,
    @Query() query: WaitQueryDto,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<InstanceDto> {
    const { instance, created } = await this.startService.start({
      caller,
      requestId,
      template,
      isTemplateAuthorized,
      powSolution: caller.admin || caller.skipsProofOfWork ? 'exempt' : { powChallenge, powNonce },
      team,
      player,
      preview,
    });
    reply.status(created ? HttpStatus.CREATED : HttpStatus.OK);
    reply.header('location', `/api/v1/instances/${instance.metadata.name}`);
    return this.waiter.viewOnceStartedOrEnded(instance, waitMsOf(query));
  }
}
