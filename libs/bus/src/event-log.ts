import { Injectable } from '@nestjs/common';
import { DeliverPolicy, type MsgRequest, type StoredMsg } from 'nats';
import type { InstanceEvent } from '@kimo/backend';
import { Bus } from './bus';
import { asOutage, isJetStreamError, JETSTREAM_ERRORS, STREAM, subjectOf, teamSubject } from './wire';

export interface LoggedEvent {
  /** Its place in the whole log. */
  readonly position: number;
  readonly event: InstanceEvent;
}

const logged = (message: Pick<StoredMsg, 'seq' | 'json'>): LoggedEvent => ({
  position: message.seq,
  event: message.json<InstanceEvent>(),
});

/** Reads of the event log. */
@Injectable()
export class EventLog {
  constructor(private readonly bus: Bus) {}

  /** The newest stored event of the instance that this event belongs to. */
  latestBeside(event: InstanceEvent): Promise<LoggedEvent | undefined> {
    return this.read({ last_by_subj: subjectOf(event) });
  }

  at(position: number): Promise<LoggedEvent | undefined> {
    return this.read({ seq: position });
  }

  async end(): Promise<number> {
    return (await (await this.bus.manager()).streams.info(STREAM).catch(asOutage)).state.last_seq;
  }

  /** A team's newest events, oldest first. */
  async history(team: string, limit: number): Promise<InstanceEvent[]> {
    const events: InstanceEvent[] = [];
    const next = (seq: number): Promise<LoggedEvent | undefined> =>
      this.read({ seq, next_by_subj: teamSubject(team) } as MsgRequest);
    for (let found = await next(1); found; found = await next(found.position + 1)) {
      if (events.push(found.event) > limit) events.shift();
    }
    return events;
  }

  /** Every event after a position, then new ones as they come. Ends on the signal, or when NATS is lost. */
  async *follow(after: number, signal: AbortSignal): AsyncGenerator<LoggedEvent> {
    const { disconnected } = this.bus;
    const from = { deliver_policy: DeliverPolicy.StartSequence, opt_start_seq: after + 1, inactive_threshold: 30_000 };
    const messages = await (
      await this.bus.jetstream.consumers.get(STREAM, from)
    ).consume({ max_messages: 128, expires: 5_000 });
    const stop = (): void => messages.stop();
    for (const ending of [signal, disconnected]) ending.addEventListener('abort', stop);
    try {
      if (signal.aborted || disconnected.aborted) return;
      for await (const message of messages) yield logged(message);
    } finally {
      for (const ending of [signal, disconnected]) ending.removeEventListener('abort', stop);
      stop();
    }
  }

  private async read(request: MsgRequest): Promise<LoggedEvent | undefined> {
    try {
      return logged(await (await this.bus.manager()).streams.getMessage(STREAM, request));
    } catch (error) {
      return isJetStreamError(error, JETSTREAM_ERRORS.noMessage) ? undefined : asOutage(error);
    }
  }
}
