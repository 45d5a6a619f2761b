import {
  Controller,
  Delete,
  Get,
  Header,
  HttpCode,
  Param,
  Patch,
  Post,
  Req,
  UseFilters,
  UseGuards,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { parseKnown } from '../parse-known';
import { BoundChallenges } from './bound-challenges';
import { BoundInstances } from './bound-instances';
import { ChallManagerErrors, ChallManagerGuard } from './chall-manager-edge';
import { asStream, type ChallengeReply, type InstanceReply } from './replies';
import { ChallengeChange, InstanceKey, NewChallenge, Source } from './requests';

const CHALLENGE = 'api/v1/challenge/:id';
const INSTANCE = 'api/v1/instance/:challengeId/:sourceId';

/** What CTFd's Chall-Manager plugin calls. Success is always 200, and a deletion answers JSON too. */
@Controller('chall-manager')
@UseGuards(ChallManagerGuard)
@UseFilters(ChallManagerErrors)
export class ChallManagerController {
  constructor(
    private readonly challenges: BoundChallenges,
    private readonly instances: BoundInstances,
  ) {}

  @Get('healthcheck')
  health(): object {
    return { status: 'OK' };
  }

  @Post('api/v1/challenge')
  @HttpCode(200)
  createChallenge(@Req() { body }: FastifyRequest): Promise<ChallengeReply> {
    return this.challenges.create(parseKnown(NewChallenge, body));
  }

  @Get('api/v1/challenge')
  @Header('content-type', 'application/json')
  async listChallenges(@Req() request: FastifyRequest): Promise<string> {
    return asStream(await this.challenges.list(request.id));
  }

  @Get(CHALLENGE)
  getChallenge(@Param('id') id: string, @Req() request: FastifyRequest): Promise<ChallengeReply> {
    return this.challenges.get(id, request.id);
  }

  @Patch(CHALLENGE)
  updateChallenge(@Param('id') id: string, @Req() request: FastifyRequest): Promise<ChallengeReply> {
    return this.challenges.update(id, parseKnown(ChallengeChange, request.body), request.id);
  }

  @Delete(CHALLENGE)
  async deleteChallenge(@Param('id') id: string, @Req() request: FastifyRequest): Promise<object> {
    await this.challenges.delete(id, request.id);
    return {};
  }

  @Post('api/v1/instance')
  @HttpCode(200)
  createInstance(@Req() { body, id }: FastifyRequest): Promise<InstanceReply> {
    return this.instances.create(parseKnown(InstanceKey, body), id);
  }

  @Get('api/v1/instance')
  @Header('content-type', 'application/json')
  async listInstances(@Req() { query, id }: FastifyRequest): Promise<string> {
    return asStream(await this.instances.ofSource(parseKnown(Source, query, 'query').sourceId, id));
  }

  @Get(INSTANCE)
  getInstance(@Req() { params, id }: FastifyRequest): Promise<InstanceReply> {
    return this.instances.get(parseKnown(InstanceKey, params), id);
  }

  @Patch(INSTANCE)
  renewInstance(@Req() { params, id }: FastifyRequest): Promise<InstanceReply> {
    return this.instances.renew(parseKnown(InstanceKey, params), id);
  }

  @Delete(INSTANCE)
  async deleteInstance(@Req() { params, id }: FastifyRequest): Promise<object> {
    await this.instances.delete(parseKnown(InstanceKey, params), id);
    return {};
  }
}
