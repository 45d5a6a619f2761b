import { Injectable } from '@nestjs/common';
import { Unavailable } from '@kimo/backend';
import { BusClient, type BusRequest, type BusResponse, type InstanceQuery, type PlatformInstanceView } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import { isTerminal } from '@kimo/domain';
import { Clock } from '@kimo/service';

// In a burst, a start waits for its turn at the gateway.
const START_TIMEOUT_MS = 60_000;
// Covers the ledger write of a start that was admitted at the last moment, and the difference between the clocks.
const START_REPLY_MARGIN_MS = 10_000;
// A change may wait for the API server several times.
const CHANGE_TIMEOUT_MS = 30_000;
const READ_TIMEOUT_MS = 8_000;

/** Calls the gateway over NATS, on behalf of a team that the platform has already authenticated. */
@Injectable()
export class GatewayClient {
  constructor(
    private readonly bus: BusClient,
    private readonly clock: Clock,
  ) {}

  /** The start carries its deadline, so that an instance cannot appear after the platform was told of a failure. */
  async startInstance(
    request: BusRequest<'kimo.gateway.start'>,
    requestId: string,
  ): Promise<BusResponse<'kimo.gateway.start'>> {
    const admitBy = this.clock.now() + START_TIMEOUT_MS;
    const options = { requestId, timeoutMs: START_TIMEOUT_MS + START_REPLY_MARGIN_MS };
    try {
      return await this.bus.request('kimo.gateway.start', { ...request, admitBy }, options);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      // The reply may be all that was lost, as when the gateway died after it had created the instance.
      const { template, team, player } = request;
      const instance = await this.findInstance({ template, team, player }, requestId);
      if (!instance || isTerminal(instance.phase)) throw error;
      return { instance, created: true };
    }
  }

  /** Finds the owner's live instance, or else a failed instance. The gateway waits up to `waitMs` for it to start. */
  async findInstance(query: InstanceQuery, requestId: string, waitMs = 0): Promise<PlatformInstanceView | undefined> {
    const options = { requestId, timeoutMs: waitMs + READ_TIMEOUT_MS };
    return (await ignoreIfGone(this.bus.request('kimo.gateway.find', { ...query, waitMs }, options))) ?? undefined;
  }

  /** Lists the live instances of a template, or of a team. */
  async listInstances(
    filter: { template: string } | { team: string | null },
    requestId: string,
  ): Promise<PlatformInstanceView[]> {
    const instances: PlatformInstanceView[] = [];
    for (;;) {
      const page = await this.bus.request(
        'kimo.gateway.list',
        { ...filter, after: instances.at(-1)?.name },
        { requestId },
      );
      instances.push(...page.items);
      if (!page.more) return instances;
    }
  }

  extendInstance(request: BusRequest<'kimo.gateway.extend'>, requestId: string): Promise<PlatformInstanceView> {
    return this.bus.request('kimo.gateway.extend', request, { requestId, timeoutMs: CHANGE_TIMEOUT_MS });
  }

  /** Returns whether there was an instance to stop. */
  async stopInstance(query: InstanceQuery, requestId: string): Promise<boolean> {
    const options = { requestId, timeoutMs: CHANGE_TIMEOUT_MS };
    return (await ignoreIfGone(this.bus.request('kimo.gateway.stop', query, options))) !== undefined;
  }

  async setDeadline(request: BusRequest<'kimo.gateway.deadline'>, requestId: string): Promise<void> {
    await ignoreIfGone(this.bus.request('kimo.gateway.deadline', request, { requestId, timeoutMs: CHANGE_TIMEOUT_MS }));
  }
}

async function ignoreIfGone<T>(response: Promise<T>): Promise<T | undefined> {
  try {
    return await response;
  } catch (error) {
    if (error instanceof Refusal && (error.code === 'not_found' || error.code === 'instance_ended')) return undefined;
    throw error;
  }
}
