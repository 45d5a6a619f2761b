import { randomUUID } from 'node:crypto';
import { UseGuards } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import {
  BusController,
  type BusRequest,
  type BusResponse,
  OnBusRequest,
  type PlatformInstanceView,
  type RequestContext,
} from '@kimo/bus';
import { InstanceWaiter } from '../instances/instance-waiter.service';
import { InstanceWriter } from '../instances/instance-writer.service';
import { RateLimiter } from '../rate-limit/rate-limiter.service';
import { StartService } from '../start/start.service';
import { CacheSyncedGuard } from './cache-synced.guard';
import { platformCallerOf } from './platform-caller';
import { PlatformInstanceLookup } from './platform-instance-lookup.service';

/** Answers the backend adapter, which serves the platforms' own protocols. NATS lets no other service ask. */
@BusController()
@UseGuards(CacheSyncedGuard)
export class PlatformController {
  constructor(
    private readonly startService: StartService,
    private readonly lookup: PlatformInstanceLookup,
    private readonly waiter: InstanceWaiter,
    private readonly writer: InstanceWriter,
    private readonly rateLimiter: RateLimiter,
  ) {}

  @OnBusRequest('kimo.gateway.start')
  async start(
    @Payload() { team, player, teamName, ...terms }: BusRequest<'kimo.gateway.start'>,
    @Ctx() { requestId = randomUUID() }: RequestContext,
  ): Promise<BusResponse<'kimo.gateway.start'>> {
    const caller = { ...platformCallerOf({ team, player }), teamName };
    this.rateLimiter.consume(caller, 'write');
    const { instance, created } = await this.startService.start({
      ...terms,
      caller,
      requestId,
      isTemplateAuthorized: true,
      powSolution: 'exempt',
    });
    return { instance: this.lookup.toPlatformView(instance), created };
  }

  @OnBusRequest('kimo.gateway.find')
  async find(request: BusRequest<'kimo.gateway.find'>): Promise<PlatformInstanceView | null> {
    const instance = await this.lookup.find(request);
    if (!instance) return null;
    return this.lookup.toPlatformView(instance, await this.waiter.viewOnceStartedOrEnded(instance, request.waitMs));
  }

  @OnBusRequest('kimo.gateway.list')
  list(request: BusRequest<'kimo.gateway.list'>): BusResponse<'kimo.gateway.list'> {
    return this.lookup.listLive(request);
  }

  @OnBusRequest('kimo.gateway.extend')
  async extend(request: BusRequest<'kimo.gateway.extend'>): Promise<PlatformInstanceView> {
    const caller = platformCallerOf(request);
    this.rateLimiter.consume(caller, 'write');
    const name = await this.lookup.getName(request);
    return this.lookup.toPlatformView(await this.writer.extend(caller, name, request.ttl, { mustChange: true }));
  }

  @OnBusRequest('kimo.gateway.deadline')
  async setDeadline(request: BusRequest<'kimo.gateway.deadline'>): Promise<null> {
    const name = await this.lookup.getName(request);
    await this.writer.setDeadline(platformCallerOf(request), name, request.notAfter, request.ttl);
    return null;
  }

  @OnBusRequest('kimo.gateway.stop')
  async stop(request: BusRequest<'kimo.gateway.stop'>): Promise<null> {
    await this.writer.stop(platformCallerOf(request), await this.lookup.getName(request));
    return null;
  }
}
