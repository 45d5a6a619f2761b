export interface FairQueueOptions {
  /** How long a task may wait to begin. */
  readonly maxWaitMs: number;
  readonly maxWaiting: number;
  /** A task that succeeds only after this long lowers the concurrency, as a failure does. */
  readonly slowMs?: number;
  /** Creates the error for a task that was never begun. */
  readonly createOverloadError: () => Error;
}

interface Waiter {
  begin(): void;
  turnAway(): void;
}

export const CONCURRENCY = { min: 4, first: 16, max: 64 } as const;

/**
 * Runs tasks a few at a time, and takes the waiting tasks of each key in turn, so that one key's backlog does not hold
 * up another key. The concurrency grows by one with each success and halves with each failure.
 */
export class FairQueue {
  /** The order of the keys is the order of their turns. No list is empty. */
  private readonly waitersByKey = new Map<string, Waiter[]>();
  private waiting = 0;
  private running = 0;
  private concurrency: number = CONCURRENCY.first;

  constructor(private readonly options: FairQueueOptions) {}

  async run<T>(key: string, task: () => Promise<T>): Promise<T> {
    await this.waitForTurn(key);
    const beganAt = performance.now();
    let wentWell = false;
    try {
      const result = await task();
      wentWell = performance.now() - beganAt < (this.options.slowMs ?? Infinity);
      return result;
    } finally {
      this.concurrency = wentWell
        ? Math.min(CONCURRENCY.max, this.concurrency + 1)
        : Math.max(CONCURRENCY.min, Math.floor(this.concurrency / 2));
      this.running--;
      this.beginNextTasks();
    }
  }

  private waitForTurn(key: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        clearTimeout(timer);
        this.remove(key, waiter);
      };
      const waiter: Waiter = {
        begin: () => {
          leave();
          this.running++;
          resolve();
        },
        turnAway: () => {
          leave();
          reject(this.options.createOverloadError());
        },
      };
      const timer = setTimeout(() => waiter.turnAway(), this.options.maxWaitMs);
      this.waitersByKey.set(key, [...(this.waitersByKey.get(key) ?? []), waiter]);
      this.waiting++;
      this.beginNextTasks();
      if (this.waiting > this.options.maxWaiting) this.longestList().at(-1)?.turnAway();
    });
  }

  private beginNextTasks(): void {
    while (this.running < this.concurrency) {
      const [next] = this.waitersByKey;
      if (!next) return;
      const [key, waiters] = next;
      this.waitersByKey.delete(key);
      this.waitersByKey.set(key, waiters);
      waiters[0]?.begin();
    }
  }

  private remove(key: string, waiter: Waiter): void {
    const rest = (this.waitersByKey.get(key) ?? []).filter((each) => each !== waiter);
    if (rest.length > 0) this.waitersByKey.set(key, rest);
    else this.waitersByKey.delete(key);
    this.waiting--;
  }

  private longestList(): Waiter[] {
    return [...this.waitersByKey.values()].reduce((longest, each) => (each.length > longest.length ? each : longest));
  }
}
