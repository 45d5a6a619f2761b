import { Injectable } from '@nestjs/common';
import { AckPolicy, type ConsumerMessages, DeliverPolicy, type MsgRequest, nanos, type StoredMsg } from 'nats';
import type { InstanceEvent } from '@kimo/backend';
import { BusConnection } from './bus-connection';
import {
  ALL_EVENTS,
  throwAsUnavailable,
  isJetStreamError,
  JETSTREAM_ERRORS,
  STREAM,
  subjectOf,
  teamSubject,
} from './wire';

export interface LoggedEvent {
  /** The event's sequence number in the JetStream stream, which all instances share. */
  readonly position: number;
  readonly event: InstanceEvent;
  /** Set by `follow`: how many later events the log had when NATS sent this event. */
  readonly remaining?: number;
}

/** The first and the last position of the event log, and the number of its events. */
export interface LogRange {
  readonly first: number;
  readonly last: number;
  readonly count: number;
}

const FOLLOW_CONSUMER_CONFIG = {
  deliver_policy: DeliverPolicy.StartSequence,
  ack_policy: AckPolicy.None,
  inactive_threshold: nanos(60_000),
  mem_storage: true,
  num_replicas: 1,
};

const toLoggedEvent = (message: StoredMsg): LoggedEvent => ({
  position: message.seq,
  event: message.json<InstanceEvent>(),
});

/** Reads the event log. BusClient.append writes it. */
@Injectable()
export class EventLog {
  constructor(private readonly bus: BusConnection) {}

  /** The newest stored event of the instance that this event belongs to. */
  latestOfInstance(event: InstanceEvent): Promise<LoggedEvent | undefined> {
    return this.readMessage({ last_by_subj: subjectOf(event) });
  }

  latestOf(team: string | null, instanceUid: string): Promise<LoggedEvent | undefined> {
    return this.readMessage({ last_by_subj: teamSubject(team, instanceUid) });
  }

  firstAfter(position: number): Promise<LoggedEvent | undefined> {
    return this.readMessage({ seq: position + 1, next_by_subj: ALL_EVENTS } as MsgRequest);
  }

  async at(position: number): Promise<LoggedEvent | undefined> {
    // The last position of an empty log is 0, which NATS refuses as a bad request.
    return position > 0 ? this.readMessage({ seq: position }) : undefined;
  }

  async lastPosition(): Promise<number> {
    return (await this.range()).last;
  }

  async range(): Promise<LogRange> {
    const { state } = await (await this.bus.manager()).streams.info(STREAM).catch(throwAsUnavailable);
    return { first: state.first_seq, last: state.last_seq, count: state.messages };
  }

  /**
   * Yields every stored event after a position, and then new events as they arrive. The generator ends when the signal
   * aborts or NATS is lost, and throws rather than skip an event. The NATS client's ordered consumer is not used,
   * because it buffers the whole log when the caller is slow.
   */
  async *follow(after: number, signal: AbortSignal, batchSize = 128): AsyncGenerator<LoggedEvent> {
    const { disconnected, jetstream } = this.bus;
    const info = await (
      await this.bus.manager()
    ).consumers.add(STREAM, { ...FOLLOW_CONSUMER_CONFIG, opt_start_seq: after + 1 });
    const consumer = jetstream.consumers.getPullConsumerFor(info);
    let batch: ConsumerMessages | undefined;
    let received = 0;
    const stop = (): void => batch?.stop();
    const hasEnded = (): boolean => signal.aborted || disconnected.aborted;
    for (const ending of [signal, disconnected]) ending.addEventListener('abort', stop);
    try {
      while (!hasEnded()) {
        const receivedBefore = received;
        batch = await consumer.fetch({ max_messages: batchSize, expires: 10_000 });
        if (hasEnded()) return;
        for await (const message of batch) {
          const { deliverySequence, streamSequence, pending } = message.info;
          if (deliverySequence !== ++received) throw new Error('NATS dropped an event on its way');
          yield { position: streamSequence, event: message.json<InstanceEvent>(), remaining: pending };
        }
        // An empty batch can also mean that the consumer is gone, or that the last event was lost.
        if (received === receivedBefore && !hasEnded() && (await consumer.info()).delivered.consumer_seq !== received)
          throw new Error('NATS dropped an event on its way');
      }
    } finally {
      for (const ending of [signal, disconnected]) ending.removeEventListener('abort', stop);
      stop();
      // If the consumer cannot be deleted here, NATS removes it after its inactive_threshold.
      if (!disconnected.aborted) consumer.delete().catch(() => undefined);
    }
  }

  private async readMessage(request: MsgRequest): Promise<LoggedEvent | undefined> {
    try {
      return toLoggedEvent(await (await this.bus.manager()).streams.getMessage(STREAM, request));
    } catch (error) {
      return isJetStreamError(error, JETSTREAM_ERRORS.noMessage) ? undefined : throwAsUnavailable(error);
    }
  }
}
