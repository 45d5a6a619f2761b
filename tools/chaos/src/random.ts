import { createHash } from 'node:crypto';

/** Choices that follow from a seed. Each actor has a stream of its own, so that timing cannot reorder them. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string | number) {}

  fork(name: string | number): Random {
    return new Random(`${this.seed}/${name}`);
  }

  below(limit: number): number {
    const bits = createHash('sha256').update(`${this.seed}:${this.drawn++}`).digest().readUInt32BE();
    return Math.floor((bits / 2 ** 32) * limit);
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.below(rest.length), 1));
  }
}
