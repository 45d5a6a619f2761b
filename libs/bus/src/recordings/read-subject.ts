import { AckPolicy, DeliverPolicy, type JsMsg, nanos } from 'nats';
import { Unavailable } from '@kimo/backend';
import type { BusConnection } from '../bus-connection';
import { isJetStreamError, JETSTREAM_ERRORS, throwAsUnavailable } from '../wire';

interface ReadOptions {
  readonly stream: string;
  readonly subject: string;
  /** Starts after this position in the stream. */
  readonly after?: number;
  readonly headersOnly?: boolean;
  /** How many messages are in memory at once. */
  readonly batchSize: number;
}

/** Yields the messages that a subject holds now, oldest first. A stream that does not exist holds none. */
export async function* readSubject(bus: BusConnection, options: ReadOptions): AsyncGenerator<JsMsg> {
  const { stream, subject, after = 0, headersOnly, batchSize } = options;
  const { consumers } = await bus.manager();
  const info = await consumers
    .add(stream, {
      filter_subject: subject,
      deliver_policy: DeliverPolicy.StartSequence,
      opt_start_seq: after + 1,
      headers_only: headersOnly,
      ack_policy: AckPolicy.None,
      inactive_threshold: nanos(30_000),
      mem_storage: true,
      num_replicas: 1,
    })
    .catch((error: unknown) =>
      isJetStreamError(error, JETSTREAM_ERRORS.noStream) ? undefined : throwAsUnavailable(error),
    );
  if (!info) return;
  const consumer = bus.jetstream.consumers.getPullConsumerFor(info);
  try {
    for (let left = info.num_pending, received = 0; left > 0;) {
      const receivedBefore = received;
      for await (const message of await consumer.fetch({ max_messages: Math.min(left, batchSize), expires: 2_000 })) {
        if (message.info.deliverySequence !== ++received) throw new Unavailable('NATS dropped a message. Try again.');
        // A limit of the stream may remove messages during the read.
        left = Math.min(left - 1, message.info.pending);
        yield message;
        if (left === 0) return;
      }
      if (received === receivedBefore) throw new Unavailable('NATS did not send all messages. Try again.');
    }
  } finally {
    // If the consumer cannot be deleted here, NATS removes it after its inactive_threshold.
    consumer.delete().catch(() => undefined);
  }
}
