import { BusController, type BusRequest, type BusResponse, OnBusRequest, RecordingReader } from '@kimo/bus';
import type { ConnectionPage } from '@kimo/contracts';
import { connectionPage } from './connection-page';

// With one more chunk of the router's largest size, and as base64, this still fits in one NATS message.
const CAPTURE_PAGE_BYTES = 384 * 1024;

@BusController()
export class RecordingsController {
  constructor(private readonly recordings: RecordingReader) {}

  @OnBusRequest('kimo.adapter.connections')
  async listConnections({ name, after }: BusRequest<'kimo.adapter.connections'>): Promise<ConnectionPage> {
    // In this order, traffic that is stored between the two reads does not count as dropped.
    const batches = await this.recordings.connectionBatches(name);
    return connectionPage(batches, await this.recordings.capturedBytes(name), after);
  }

  @OnBusRequest('kimo.adapter.capture')
  async readCapture({ name, after }: BusRequest<'kimo.adapter.capture'>): Promise<BusResponse<'kimo.adapter.capture'>> {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    let next: number | null = null;
    for await (const { position, blocks } of this.recordings.captureChunks(name, after)) {
      chunks.push(blocks);
      bytes += blocks.length;
      if (bytes < CAPTURE_PAGE_BYTES) continue;
      next = position;
      break;
    }
    return { blocks: Buffer.concat(chunks).toString('base64'), next };
  }
}
