import { Injectable } from '@nestjs/common';
import type { ContainerLog } from '@kimo/contracts';
import { BusConnection } from './bus-connection';
import { isJetStreamError, JETSTREAM_ERRORS, LOG_TAILS_STREAM, logTailSubject, throwAsUnavailable } from './wire';

/** The end of an instance's logs, with flags masked. */
export interface LogTail {
  readonly instance: string;
  readonly uid: string;
  /** False if the instance was still live, so that a later tail may replace this tail. */
  readonly isFinal: boolean;
  readonly logs: readonly ContainerLog[];
  /** The runs that ended last, of the containers that were restarted. */
  readonly previous: readonly ContainerLog[];
}

/** Keeps one log tail for each instance name. A failure of NATS is thrown as Unavailable. */
@Injectable()
export class LogTailStore {
  constructor(private readonly bus: BusConnection) {}

  async get(instance: string): Promise<LogTail | undefined> {
    const request = { last_by_subj: logTailSubject(instance) };
    try {
      return (await (await this.bus.manager()).streams.getMessage(LOG_TAILS_STREAM, request)).json<LogTail>();
    } catch (error) {
      const isAbsent = isJetStreamError(error, [...JETSTREAM_ERRORS.noMessage, ...JETSTREAM_ERRORS.noStream]);
      return isAbsent ? undefined : throwAsUnavailable(error);
    }
  }

  /** An instance's first final tail stays, because a replica that reads the logs later finds fewer of its pods. */
  async put(tail: LogTail): Promise<void> {
    const stored = await this.get(tail.instance);
    if (stored?.isFinal && stored.uid === tail.uid) return;
    await this.bus.jetstream.publish(logTailSubject(tail.instance), JSON.stringify(tail)).catch(throwAsUnavailable);
  }
}
