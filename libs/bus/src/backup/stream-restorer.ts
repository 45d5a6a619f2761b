import { Injectable } from '@nestjs/common';
import { connect, type ConsumerConfig, DeliverPolicy, type JetStreamClient, type PubAck } from 'nats';
import type { StreamMessage } from '@kimo/contracts';
import { BusConnection, connectionOptions } from '../bus-connection';
import { BusConfig } from '../bus.config';
import { CONSUMER, isJetStreamError, JETSTREAM_ERRORS, STREAM } from '../wire';
import { contentOf, natsHeadersOf } from './stream-message';
import { assertBackedUp } from './stream-reader';

/** The user of k8s/base/nats/users.conf that may write to every stream. */
const RESTORE_USER = 'restore';
const PUBLISH_TIMEOUT_MS = 20_000;

/**
 * Fills KIMO's streams from a backup. An event keeps its sequence number, because its id and the instance's next event
 * refer to that number. Every call can be repeated after `clear`.
 */
@Injectable()
export class StreamRestorer {
  constructor(
    private readonly bus: BusConnection,
    private readonly config: BusConfig,
  ) {}

  /** Empties a stream. The event log then gives its next event `firstSequence`. */
  async clear(stream: string, firstSequence: number): Promise<void> {
    assertBackedUp(stream);
    const { streams, consumers } = await this.bus.manager();
    if (stream !== STREAM) return void (await streams.purge(stream));
    // Only a new stream starts its sequence numbers again. Deleting the old stream also ends every reader of it.
    const [{ config }, delivery] = await Promise.all([streams.info(STREAM), consumers.info(STREAM, CONSUMER)]);
    await streams.delete(STREAM);
    await streams.add(config);
    if (firstSequence > 1) await streams.purge(STREAM, { seq: firstSequence });
    await this.replaceDeliveryConsumer(delivery.config, firstSequence);
  }

  async append(stream: string, messages: readonly StreamMessage[]): Promise<void> {
    assertBackedUp(stream);
    const connection = await connect({ ...connectionOptions(this.config, RESTORE_USER), reconnect: false });
    try {
      const jetstream = connection.jetstream({ timeout: PUBLISH_TIMEOUT_MS });
      if (stream === STREAM) await this.appendEvents(jetstream, messages);
      else await Promise.all(messages.map((message) => publish(jetstream, stream, message)));
    } finally {
      await connection.close();
    }
  }

  /** The cursors keep old events from being delivered again, but new events would wait until each had been looked up. */
  async skipDelivered(upTo: number): Promise<void> {
    const { config } = await (await this.bus.manager()).consumers.info(STREAM, CONSUMER);
    await this.replaceDeliveryConsumer(config, upTo + 1);
  }

  /** Where a message had been deleted from the log, a copy of the next event uses up its number and is deleted too. */
  private async appendEvents(jetstream: JetStreamClient, events: readonly StreamMessage[]): Promise<void> {
    const { streams } = await this.bus.manager();
    let last = (await streams.info(STREAM)).state.last_seq;
    const fillers: number[] = [];
    const writes: Promise<unknown>[] = [];
    for (const event of events) {
      while (last < event.sequence - 1) {
        writes.push(publishEventAt(jetstream, event, ++last));
        fillers.push(last);
      }
      writes.push(publishEventAt(jetstream, event, event.sequence));
      last = event.sequence;
    }
    await Promise.all(writes);
    for (const sequence of fillers) await streams.deleteMessage(STREAM, sequence, false);
  }

  private async replaceDeliveryConsumer(config: ConsumerConfig, firstSequence: number): Promise<void> {
    const { consumers } = await this.bus.manager();
    await consumers.delete(STREAM, CONSUMER).catch((error: unknown) => {
      if (!isJetStreamError(error, JETSTREAM_ERRORS.noConsumer)) throw error;
    });
    await consumers.add(STREAM, {
      ...config,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: firstSequence,
    });
  }
}

function publish(jetstream: JetStreamClient, streamName: string, message: StreamMessage): Promise<PubAck> {
  return jetstream.publish(message.subject, contentOf(message), {
    headers: natsHeadersOf(message),
    expect: { streamName },
  });
}

/** Checks the acknowledgement, because after a purge NATS 2.9 compares an expected last sequence with the wrong number. */
async function publishEventAt(jetstream: JetStreamClient, event: StreamMessage, sequence: number): Promise<void> {
  const { seq } = await publish(jetstream, STREAM, event);
  if (seq !== sequence) throw new Error(`the event ${sequence} was stored as ${seq}`);
}
