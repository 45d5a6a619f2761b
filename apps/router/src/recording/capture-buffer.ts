import { randomUUID } from 'node:crypto';
import type { CaptureChunk, RecordingWriter } from '@kimo/bus';
import { pcapngHeader } from '@kimo/domain';
import type { MemoryBudget } from './memory-budget';
import type { Packet } from './tcp-stream-encoder';

const MAX_CHUNK_BYTES = 256 * 1024;
// A small packet takes more memory than its block's length, for the objects that hold it.
const PACKET_OVERHEAD_BYTES = 256;
const FILE_HEADER_BYTES = pcapngHeader().length;

const memoryOf = ({ block }: Packet): number => block.length + PACKET_OVERHEAD_BYTES;
const sumOf = (packets: readonly Packet[], amountOf: (packet: Packet) => number): number =>
  packets.reduce((sum, packet) => sum + amountOf(packet), 0);

function firstThatFit(packets: readonly Packet[], maxBytes: number): Packet[] {
  let bytes = 0;
  const end = packets.findIndex(({ block }) => (bytes += block.length) > maxBytes);
  return end === -1 ? [...packets] : packets.slice(0, end);
}

/** The packets of one instance that are not in JetStream yet. The stored capture stays within `maxBytes`. */
export class CaptureBuffer {
  private readonly packets: Packet[] = [];
  /** How much of `maxBytes` this replica has buffered or stored. */
  private acceptedBytes = 0;
  /** The first packets, once their room is reserved. The same chunk is sent again until it is stored. */
  private reserved?: { readonly chunk: CaptureChunk; readonly packetCount: number };
  private maxBytes = 0;
  private full = false;

  constructor(
    private readonly instance: { readonly name: string; readonly uid: string },
    private readonly budget: MemoryBudget,
    private readonly onDropped: (trafficBytes: number) => void,
  ) {}

  get isFull(): boolean {
    return this.full;
  }

  get isEmpty(): boolean {
    return this.packets.length === 0;
  }

  /** A reset can bring a revision with another limit. */
  resize(maxBytes: number): void {
    if (maxBytes > this.maxBytes) this.full = false;
    this.maxBytes = maxBytes;
  }

  add(packets: readonly Packet[]): void {
    for (const packet of packets) {
      this.full ||= this.acceptedBytes + packet.block.length > this.maxBytes - FILE_HEADER_BYTES;
      if (this.full || !this.budget.take(memoryOf(packet))) {
        this.onDropped(packet.trafficBytes);
        continue;
      }
      this.acceptedBytes += packet.block.length;
      this.packets.push(packet);
    }
  }

  /** Stores the packets that the buffer holds now. After a failure, they stay for the next call. */
  async flush(writer: RecordingWriter): Promise<void> {
    for (let left = this.packets.length; left > 0 && !this.isEmpty;) {
      this.reserved ??= await this.reserveChunk(writer);
      const { chunk, packetCount } = this.reserved;
      if (packetCount > 0) await writer.appendCapture(this.instance.name, chunk);
      this.reserved = undefined;
      this.budget.release(sumOf(this.packets.splice(0, packetCount), memoryOf));
      left -= packetCount;
    }
  }

  private async reserveChunk(writer: RecordingWriter): Promise<NonNullable<CaptureBuffer['reserved']>> {
    const candidates = firstThatFit(this.packets, MAX_CHUNK_BYTES);
    const wanted = sumOf(candidates, ({ block }) => block.length);
    const granted = await writer.reserveCaptureBytes(this.instance.uid, wanted, this.maxBytes - FILE_HEADER_BYTES);
    const kept = firstThatFit(candidates, granted);
    if (granted < wanted) {
      // Other replicas have used the rest of the capture.
      this.full = true;
      const dropped = this.packets.splice(kept.length);
      this.budget.release(sumOf(dropped, memoryOf));
      this.onDropped(sumOf(dropped, ({ trafficBytes }) => trafficBytes));
    }
    const chunk = {
      id: randomUUID(),
      blocks: Buffer.concat(kept.map(({ block }) => block)),
      trafficBytes: sumOf(kept, ({ trafficBytes }) => trafficBytes),
    };
    return { chunk, packetCount: kept.length };
  }
}
