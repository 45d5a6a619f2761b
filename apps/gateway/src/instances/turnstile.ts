export interface TurnstileOptions {
  readonly atOnce: number;
  readonly patienceMs: number;
  /** The error for a task whose turn did not come in time. It has not run. */
  readonly tooLate: () => Error;
}

/** Runs a few tasks at a time, in the order of their arrival. */
export class Turnstile {
  private readonly waiting = new Set<() => void>();
  private running = 0;

  constructor(private readonly options: TurnstileOptions) {}

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.running < this.options.atOnce) this.running++;
    else await this.turn();
    try {
      return await task();
    } finally {
      // The place passes straight on, so that no newcomer can slip in.
      const [next] = this.waiting;
      if (next) next();
      else this.running--;
    }
  }

  private turn(): Promise<void> {
    return new Promise((resolve, reject) => {
      const enter = (): void => {
        this.waiting.delete(enter);
        clearTimeout(timer);
        resolve();
      };
      const timer = setTimeout(() => {
        this.waiting.delete(enter);
        reject(this.options.tooLate());
      }, this.options.patienceMs);
      this.waiting.add(enter);
    });
  }
}
