import { setTimeout as delay } from 'node:timers/promises';
import type { StreamList, StreamMessage, StreamPage, StreamView } from '@kimo/contracts';
import { CliError } from '../command-line/cli-error';
import { type GatewayClient, GatewayError, isRefusal } from './gateway-client';

const MAX_READ_ATTEMPTS = 5;

/** A long copy must outlast the restart of one replica, so a read that finds KIMO unavailable is tried again. */
export async function readWithRetry<T>(gateway: GatewayClient, path: string, signal: AbortSignal): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await gateway.request<T>('GET', path, { signal });
    } catch (error) {
      if (!(error instanceof GatewayError) || error.code !== 'unavailable' || attempt >= MAX_READ_ATTEMPTS) throw error;
      await delay(error.retryAfterMs, undefined, { signal });
    }
  }
}

export function eventLogOf({ items }: StreamList): StreamView {
  const eventLog = items.find(({ role }) => role === 'events');
  if (!eventLog) throw new CliError('unavailable', 'NATS has no event log yet: try again in a moment');
  return eventLog;
}

/** Reads and writes the install's JetStream through the gateway, which is the one part of KIMO that an admin can reach. */
export class StreamsClient {
  constructor(
    private readonly gateway: GatewayClient,
    private readonly signal: AbortSignal,
  ) {}

  list(): Promise<StreamList> {
    return this.gateway
      .request<StreamList>('GET', '/admin/streams', { signal: this.signal })
      .catch((error: unknown) => {
        if (!isRefusal(error, 'not_found')) throw error;
        throw new CliError('failed', `the KIMO at ${this.gateway.url} is older than this command: upgrade it first`);
      });
  }

  /**
   * Yields a stream's messages, oldest first. The event log is read only as far as it went when it was listed. Every
   * other stream is read to its present end, because a key that is written again moves there.
   */
  async *read({ name, role, lastSequence }: StreamView): AsyncGenerator<StreamMessage> {
    const end = role === 'events' ? lastSequence : Infinity;
    for (let after = 0, more = true; more && after < end;) {
      const path = `/admin/streams/${name}/messages?after=${after}`;
      const page = await readWithRetry<StreamPage>(this.gateway, path, this.signal);
      yield* page.items.filter(({ sequence }) => sequence <= end);
      after = page.items.at(-1)?.sequence ?? after;
      more = page.more;
    }
  }

  clear(stream: string, firstSequence: number): Promise<void> {
    return this.post(`${stream}/clear`, { firstSequence });
  }

  append(stream: string, items: readonly StreamMessage[]): Promise<void> {
    return this.post(`${stream}/messages`, { items });
  }

  skipDelivered(upTo: number): Promise<void> {
    return this.post('skip-delivered', { upTo });
  }

  private post(path: string, body: object): Promise<void> {
    return this.gateway.request('POST', `/admin/streams/${path}`, { body, signal: this.signal });
  }
}
