import { randomBytes } from 'node:crypto';
import { type ConnectionRecord, MAX_CONNECTIONS_PER_BATCH, type RecordingWriter } from '@kimo/bus';
import type { MemoryBudget } from './memory-budget';

/** Takes a burst, such as a directory scan. One batch leaves each second, so a flood cannot erase earlier batches fast. */
const MAX_BUFFERED = 10 * MAX_CONNECTIONS_PER_BATCH;

/** The connection records of one instance that are not in JetStream yet, and the totals of all that was seen. */
export class ConnectionRecordBuffer {
  private readonly writer = randomBytes(6).toString('hex');
  private readonly records = new Map<number, ConnectionRecord>();
  private readonly totals = { connections: 0, captureBytes: 0 };
  private storedTotals = { ...this.totals };

  constructor(
    private readonly instanceName: string,
    private readonly budget: MemoryBudget,
  ) {}

  get isEmpty(): boolean {
    const { connections, captureBytes } = this.storedTotals;
    return (
      this.records.size === 0 && connections === this.totals.connections && captureBytes === this.totals.captureBytes
    );
  }

  /** Counts a new connection, and returns its number. */
  countConnection(): number {
    return ++this.totals.connections;
  }

  countCaptureBytes(bytes: number): void {
    this.totals.captureBytes += bytes;
  }

  /** Replaces any record of the same connection. Returns false if there is no room. */
  put(record: ConnectionRecord): boolean {
    const [number] = record;
    if (!this.records.has(number) && !(this.records.size < MAX_BUFFERED && this.budget.take(1))) return false;
    this.records.set(number, record);
    return true;
  }

  /** Stores one batch. After a failure, its records stay for the next call. */
  async flush(writer: RecordingWriter): Promise<void> {
    if (this.isEmpty) return;
    const connections = [...this.records.values()].slice(0, MAX_CONNECTIONS_PER_BATCH);
    const totals = { ...this.totals };
    await writer.appendConnections(this.instanceName, { writer: this.writer, totals, connections });
    this.storedTotals = totals;
    // A connection that closed during the write has a newer record, which stays.
    for (const record of connections)
      if (this.records.get(record[0]) === record && this.records.delete(record[0])) this.budget.release(1);
  }
}
