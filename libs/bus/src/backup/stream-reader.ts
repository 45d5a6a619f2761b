import { Injectable } from '@nestjs/common';
import { AckPolicy, type Consumer, DeliverPolicy, nanos, type StreamInfo } from 'nats';
import { Unavailable } from '@kimo/backend';
import {
  Refusal,
  STREAM_PAGE_BYTES,
  type StreamList,
  type StreamMessage,
  type StreamPage,
  type StreamView,
} from '@kimo/contracts';
import { BusConnection } from '../bus-connection';
import { CONNECTIONS } from '../recordings/recording-wire';
import { BUCKETS, CONSUMER, STREAM } from '../wire';
import { toStreamMessage } from './stream-message';

const ROLES: Readonly<Record<string, StreamView['role']>> = {
  [STREAM]: 'events',
  [`KV_${BUCKETS.sharedFlags}`]: 'sharedFlags',
  [CONNECTIONS.stream]: 'connections',
};

// Old sign-ins would bring back a player who was banned since, and the health of one install says nothing of another.
const LEFT_OUT = [`KV_${BUCKETS.signIns}`, `KV_${BUCKETS.health}`];

function isBackedUp(stream: string): boolean {
  return /^(KIMO_|KV_kimo-)[\w-]+$/.test(stream) && !LEFT_OUT.includes(stream);
}

export function assertBackedUp(stream: string): void {
  if (!isBackedUp(stream)) throw new Refusal('not_found', 'There is no such stream.');
}

/** Reads KIMO's streams and buckets whole. They are found by their names' prefix, so a new stream needs no change here. */
@Injectable()
export class StreamReader {
  constructor(private readonly bus: BusConnection) {}

  async list(): Promise<Omit<StreamList, 'namespace'>> {
    const { streams, consumers } = await this.bus.manager();
    const deliveredUpTo = (await consumers.info(STREAM, CONSUMER)).ack_floor.stream_seq;
    const items: StreamView[] = [];
    for await (const { config, state } of streams.list()) {
      const { name } = config;
      if (isBackedUp(name))
        items.push({ name, role: ROLES[name], messages: state.messages, lastSequence: state.last_seq });
    }
    return { deliveredUpTo, items: items.sort((a, b) => Number(a.name === STREAM) - Number(b.name === STREAM)) };
  }

  async readPage(stream: string, after: number): Promise<StreamPage> {
    assertBackedUp(stream);
    const { streams, consumers } = await this.bus.manager();
    const { state } = await streams.info(stream);
    if (state.messages === 0 || after >= state.last_seq) return { items: [], more: false };
    const info = await consumers.add(stream, {
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: after + 1,
      ack_policy: AckPolicy.None,
      inactive_threshold: nanos(30_000),
      mem_storage: true,
      num_replicas: 1,
    });
    const consumer = this.bus.jetstream.consumers.getPullConsumerFor(info);
    try {
      if (info.num_pending === 0) return { items: [], more: false };
      const items = await fetchPage(consumer, Math.min(info.num_pending, messagesPerPage(state)));
      return { items, more: (items.at(-1)?.sequence ?? after) < state.last_seq };
    } finally {
      // If the consumer cannot be deleted here, NATS removes it after its inactive_threshold.
      consumer.delete().catch(() => undefined);
    }
  }
}

function messagesPerPage({ bytes, messages }: StreamInfo['state']): number {
  return Math.ceil(STREAM_PAGE_BYTES / (bytes / messages));
}

async function fetchPage(consumer: Consumer, count: number): Promise<StreamMessage[]> {
  const items: StreamMessage[] = [];
  let bytes = 0;
  for await (const message of await consumer.fetch({ max_messages: count, expires: 3_000 })) {
    // The next page starts after the last message that is returned, so a dropped message is then read again.
    if (message.info.deliverySequence !== items.length + 1) break;
    const item = toStreamMessage(message);
    bytes += Buffer.byteLength(JSON.stringify(item));
    if (bytes > STREAM_PAGE_BYTES && items.length > 0) break;
    items.push(item);
    if (message.info.pending === 0) break;
  }
  if (items.length === 0) throw new Unavailable('NATS sent none of the messages that it holds. Try again in a moment.');
  return items;
}
