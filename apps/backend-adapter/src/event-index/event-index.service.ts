import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Unavailable } from '@kimo/backend';
import { BusConnection, EventLog, type LoggedEvent, type LogRange } from '@kimo/bus';
import { MAX_ACTIVITY_MS } from '@kimo/contracts';
import { Clock, Logger } from '@kimo/service';
import { InstanceTimelines } from './instance-timelines';
import { TeamHistories } from './team-histories';

// A request waits this long for the index, which is less than the 8 s that the gateway waits for the response.
const CATCH_UP_WAIT_MS = 5_000;
const POLL_MS = 10;
const RETRY_MS = 500;
const PRUNE_INTERVAL_MS = 60_000;
const BATCH_SIZE = 512;

/** What the index holds of one event log. */
class IndexContent {
  readonly histories = new TeamHistories();
  readonly timelines = new InstanceTimelines();
  last?: LoggedEvent;
  count = 0;

  add(logged: LoggedEvent): void {
    this.histories.add(logged);
    if (!logged.event.data.preview) this.timelines.add(logged.event);
    this.last = logged;
    this.count++;
  }
}

export interface CurrentIndex extends Pick<IndexContent, 'histories' | 'timelines'> {
  /** The events before this position have aged out of the log. */
  readonly firstPosition: number;
}

/**
 * Follows the event log from its start. JetStream loads a block of 8 MB to find one old message, so a history that was
 * read from a long log would take seconds, and more memory than NATS has.
 */
@Injectable()
export class EventIndex implements OnModuleInit, OnModuleDestroy {
  private readonly stopping = new AbortController();
  private following = new AbortController();
  private content = new IndexContent();
  /** False until the content is known to come from the log that NATS has now. */
  private isVerified = false;
  private prunedAt = 0;

  constructor(
    private readonly bus: BusConnection,
    private readonly eventLog: EventLog,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    void this.keepFollowing();
  }

  onModuleDestroy(): void {
    this.stopping.abort();
    this.following.abort();
  }

  /** Resolves once the index has every event that was stored before this call. Throws Unavailable if that takes long. */
  async current(): Promise<CurrentIndex> {
    const range = await this.eventLog.range();
    if (!(await this.matchesLog())) this.restart();
    const giveUpAt = this.clock.now() + CATCH_UP_WAIT_MS;
    // The last position has no event if the log is empty, or if a restore has moved the positions on.
    const hasEventAtEnd = range.count > 0 && (await this.eventLog.at(range.last)) !== undefined;
    while (!this.hasReached(range, hasEventAtEnd)) {
      if (this.clock.now() >= giveUpAt) {
        const percent = Math.min(99, Math.floor((100 * this.content.count) / Math.max(1, range.count)));
        throw new Unavailable(`The adapter is still reading the event log (${percent}%). Try again in a moment.`, 5);
      }
      await delay(POLL_MS);
    }
    return { histories: this.content.histories, timelines: this.content.timelines, firstPosition: range.first };
  }

  private hasReached({ last, count }: LogRange, hasEventAtEnd: boolean): boolean {
    const newest = this.content.last;
    if (!this.isVerified) return false;
    return hasEventAtEnd ? (newest?.position ?? 0) >= last : count === 0 || newest?.remaining === 0;
  }

  private async keepFollowing(): Promise<void> {
    while (!this.stopping.signal.aborted) {
      const { signal } = (this.following = new AbortController());
      try {
        if (this.bus.isConnected) await this.follow(signal);
      } catch (error) {
        this.logger.warnThrottled('cannot index the event log', error);
      }
      this.isVerified = false;
      await delay(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  private async follow(signal: AbortSignal): Promise<void> {
    if (!(await this.matchesLog())) this.content = new IndexContent();
    if (signal.aborted) return;
    this.isVerified = true;
    for await (const logged of this.eventLog.follow(this.content.last?.position ?? 0, signal, BATCH_SIZE)) {
      if (signal.aborted) return;
      this.content.add(logged);
      if (logged.remaining === 0 && this.clock.now() > this.prunedAt + PRUNE_INTERVAL_MS) await this.prune();
    }
  }

  private restart(): void {
    this.isVerified = false;
    this.following.abort();
  }

  /** False once NATS has lost its storage, was restored from a copy, or has dropped every event that the index has. */
  private async matchesLog(): Promise<boolean> {
    const { last } = this.content;
    return !last || (await this.eventLog.at(last.position))?.event.id === last.event.id;
  }

  private async prune(): Promise<void> {
    this.prunedAt = this.clock.now();
    this.content.timelines.forgetEndedBefore(this.prunedAt - MAX_ACTIVITY_MS);
    this.content.histories.forgetBefore((await this.eventLog.range()).first);
  }
}
