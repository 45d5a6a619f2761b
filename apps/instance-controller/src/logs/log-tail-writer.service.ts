import { setTimeout as delay } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { type LogTail, LogTailStore } from '@kimo/bus';
import { Logger } from '@kimo/service';

const MAX_UNSENT_CHARACTERS = 16 * 1024 ** 2;
const RETRY_MS = 1_000;
const SHUTDOWN_WAIT_MS = 2_000;

const droppedTails = new Counter({
  name: 'kimo_log_tails_dropped_total',
  help: 'Log tails that were dropped because NATS did not take them for too long.',
});

const sizeOf = ({ logs, previous }: LogTail): number =>
  [...logs, ...previous].reduce((sum, { text }) => sum + text.length, 500);

/** Stores log tails in the background, and holds them in memory while NATS does not take them. */
@Injectable()
export class LogTailWriter implements BeforeApplicationShutdown {
  /** By instance name, oldest first. */
  private readonly unsent = new Map<string, LogTail>();
  private unsentCharacters = 0;
  private sending?: Promise<void>;

  constructor(
    private readonly store: LogTailStore,
    private readonly logger: Logger,
  ) {}

  write(tail: LogTail): void {
    this.remove(this.unsent.get(tail.instance));
    this.unsent.set(tail.instance, tail);
    this.unsentCharacters += sizeOf(tail);
    for (const oldest of this.unsent.values()) {
      if (this.unsentCharacters <= MAX_UNSENT_CHARACTERS) break;
      this.remove(oldest);
      droppedTails.inc();
    }
    this.sending ??= this.sendAll();
  }

  async read(instance: string): Promise<LogTail | undefined> {
    return this.unsent.get(instance) ?? this.store.get(instance);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.race([this.sending, delay(SHUTDOWN_WAIT_MS, undefined, { ref: false })]);
  }

  private async sendAll(): Promise<void> {
    for (let [tail] = this.unsent.values(); tail; [tail] = this.unsent.values()) {
      try {
        await this.store.put(tail);
        this.remove(tail);
      } catch (error) {
        this.logger.warnThrottled('cannot store a log tail', error, { instance: tail.instance });
        await delay(RETRY_MS, undefined, { ref: false });
      }
    }
    this.sending = undefined;
  }

  private remove(tail: LogTail | undefined): void {
    if (!tail || this.unsent.get(tail.instance) !== tail) return;
    this.unsent.delete(tail.instance);
    this.unsentCharacters -= sizeOf(tail);
  }
}
