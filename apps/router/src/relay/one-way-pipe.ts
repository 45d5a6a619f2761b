import type { Socket } from 'node:net';
import type { EventLoopBudget } from './event-loop-budget';
import { writeChunk } from './shared-read-buffer';

/**
 * For every socket. The kernel's buffers are enough, and a stream that buffered by bytes could be filled with
 * thousands of one-byte chunks, each of which takes hundreds of bytes.
 */
export const HIGH_WATER_MARK = 1;

export interface PipeOwner {
  readonly budget: EventLoopBudget;
  onChunk(direction: OneWayPipe, chunk: Buffer): void;
  /** The receiver has stopped taking bytes, or takes them again. */
  onStall(direction: OneWayPipe, isStalled: boolean): void;
}

/** Copies one socket's bytes, and its end, to another. It reads no faster than the receiver and the budget allow. */
export class OneWayPipe {
  bytes = 0;
  private isStalled = false;
  private isOverBudget = false;

  constructor(
    private readonly from: Socket,
    private readonly to: Socket,
    private readonly owner: PipeOwner,
  ) {}

  /** `first` was read from the sender before. */
  start(first?: Buffer): void {
    const { from, to } = this;
    from.on('data', (chunk: Buffer) => this.forward(chunk)).resume();
    if (first?.length) this.forward(first);
    if (from.readableEnded) to.end();
    else from.on('end', () => to.end());
  }

  private forward(chunk: Buffer): void {
    const { from, to, owner } = this;
    if (to.writable) {
      this.bytes += chunk.length;
      owner.onChunk(this, chunk);
      if (!writeChunk(to, chunk) && to.writableLength > 0 && !this.isStalled) this.waitForDrain();
    }
    if (owner.budget.spend(chunk.length) || this.isOverBudget) return;
    this.isOverBudget = true;
    from.pause();
    owner.budget.wait(() => {
      this.isOverBudget = false;
      if (!this.isStalled) from.resume();
    });
  }

  private waitForDrain(): void {
    const { from, to, owner } = this;
    this.isStalled = true;
    owner.onStall(this, true);
    from.pause();
    // A stream that has been ended emits 'finish' in place of 'drain'.
    const onDrained = (): void => {
      to.off('drain', onDrained).off('finish', onDrained);
      this.isStalled = false;
      owner.onStall(this, false);
      if (!this.isOverBudget) from.resume();
    };
    to.on('drain', onDrained).on('finish', onDrained);
  }
}
