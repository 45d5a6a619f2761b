import type { CaptureChunk, ConnectionBatch, RecordingWriter } from '@kimo/bus';
import { pcapngHeader } from '@kimo/domain';
import type { ConnectionInfo } from '../connection-observer';
import { InstanceRecording } from './instance-recording';
import { MemoryBudget } from './memory-budget';

class InMemoryWriter {
  readonly batches: ConnectionBatch[] = [];
  readonly chunks = new Map<string, CaptureChunk>();
  /** The writes that fail after they were stored, as when a reply is lost. */
  failing: 'capture' | 'connections' | undefined;
  private used = 0;

  async appendConnections(_: string, batch: ConnectionBatch): Promise<void> {
    this.batches.push(batch);
    if (this.failing === 'connections') throw new Error('timeout');
  }

  async reserveCaptureBytes(_: string, wanted: number, maxBytes: number): Promise<number> {
    const taken = Math.max(0, Math.min(wanted, maxBytes - this.used));
    this.used += taken;
    return taken;
  }

  async appendCapture(_: string, chunk: CaptureChunk): Promise<void> {
    this.chunks.set(chunk.id, chunk);
    if (this.failing === 'capture') throw new Error('timeout');
  }

  get fileBytes(): number {
    return [...this.chunks.values()].reduce((sum, { blocks }) => sum + blocks.length, pcapngHeader().length);
  }

  get trafficBytes(): number {
    return [...this.chunks.values()].reduce((sum, { trafficBytes }) => sum + trafficBytes, 0);
  }
}

let writer: InMemoryWriter;
beforeEach(() => void (writer = new InMemoryWriter()));

const NO_BYTES = { bytesIn: 0, bytesOut: 0 };
const flush = (recording: InstanceRecording): Promise<void> => recording.flush(writer as unknown as RecordingWriter);

function aRecording({ records = 100_000, bytes = 2 ** 26 } = {}): InstanceRecording {
  const budgets = { connections: new MemoryBudget(records), captures: new MemoryBudget(bytes) };
  return new InstanceRecording({ name: 'web-1', uid: 'uid' }, budgets, { now: () => 1_000 });
}

function aConnection(captureBytes?: number): ConnectionInfo {
  return {
    instance: { status: { routing: { captureBytes } } } as ConnectionInfo['instance'],
    port: { name: 'http', protocol: 'http', containerPort: 8080 },
    client: { address: '203.0.113.7', port: 40_000 },
  };
}

it('stores a connection while it is open, and again when it closes during that write', async () => {
  const recording = aRecording();
  const listener = recording.record(aConnection());
  const flushing = flush(recording);
  await Promise.resolve();
  listener.closed({ bytesIn: 3, bytesOut: 5 });
  await flushing;
  await flush(recording);

  expect(writer.batches.map(({ connections }) => connections)).toEqual([
    [[1, 'http', '203.0.113.7', 1_000, null, 0, 0]],
    [[1, 'http', '203.0.113.7', 1_000, 1_000, 3, 5]],
  ]);
  expect(recording.isFlushed).toBe(true);
});

it('asks for no bytes of an instance without a capture', () => {
  expect(Object.keys(aRecording().record(aConnection()))).toEqual(['closed']);
});

it.each([
  ['the buffer of one instance', 100_000, 1_000],
  ['the budget of all instances', 30, 30],
])('counts the connections of a flood that exceed %s', async (_, records, kept) => {
  const recording = aRecording({ records });
  for (let count = 0; count < 5_000; count++) recording.record(aConnection()).closed(NO_BYTES);
  while (!recording.isFlushed) await flush(recording);

  expect(writer.batches.flatMap(({ connections }) => connections)).toHaveLength(kept);
  expect(writer.batches.at(-1)?.totals.connections).toBe(5_000);
});

it('keeps the capture of two replicas within maxBytes, and counts all traffic', async () => {
  const replicas = [aRecording(), aRecording()];
  for (const replica of replicas) {
    const listener = replica.record(aConnection(1_000_000));
    for (let count = 0; count < 12; count++) listener.dataOut?.(Buffer.alloc(65_536));
  }
  for (const replica of replicas) await flush(replica);

  expect(writer.fileBytes).toBeGreaterThan(960_000);
  expect(writer.fileBytes).toBeLessThanOrEqual(1_000_000);
  expect(writer.batches.map(({ totals }) => totals.captureBytes)).toEqual([786_432, 786_432]);
  expect(replicas.map(({ isFlushed }) => isFlushed)).toEqual([true, true]);
});

it('drops what exceeds the memory budget, and captures again once the buffer is stored', async () => {
  const recording = aRecording({ bytes: 10_000 });
  const listener = recording.record(aConnection(1_000_000));
  for (const _ of [1, 2]) {
    listener.dataIn?.(Buffer.alloc(6_000));
    listener.dataIn?.(Buffer.alloc(6_000));
    await flush(recording);
  }

  expect(writer.trafficBytes).toBe(12_000);
  expect(writer.batches.at(-1)?.totals.captureBytes).toBe(24_000);
});

it.each(['capture', 'connections'] as const)('loses and repeats nothing when a write of %s fails', async (failing) => {
  const recording = aRecording();
  const listener = recording.record(aConnection(2_000));
  listener.dataIn?.(Buffer.alloc(1_200));
  listener.closed(NO_BYTES);
  writer.failing = failing;
  await expect(flush(recording)).rejects.toThrow('timeout');
  expect([writer.batches.length, recording.isFlushed]).toEqual([1, false]);

  writer.failing = undefined;
  await flush(recording);
  expect([writer.trafficBytes, recording.isFlushed]).toEqual([1_200, true]);
});
