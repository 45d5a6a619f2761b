import { Injectable } from '@nestjs/common';
import { BusConnection } from '../bus-connection';
import { readSubject } from './read-subject';
import { CAPTURES, type ConnectionBatch, CONNECTIONS, recordingSubject, TRAFFIC_BYTES_HEADER } from './recording-wire';

/** Reads what RecordingWriter has stored. */
@Injectable()
export class RecordingReader {
  constructor(private readonly bus: BusConnection) {}

  async connectionBatches(instanceName: string): Promise<ConnectionBatch[]> {
    const subject = recordingSubject(CONNECTIONS, instanceName);
    const batches: ConnectionBatch[] = [];
    for await (const message of readSubject(this.bus, { stream: CONNECTIONS.stream, subject, batchSize: 256 }))
      batches.push(message.json<ConnectionBatch>());
    return batches;
  }

  /** How many bytes of traffic an instance's capture holds. */
  async capturedBytes(instanceName: string): Promise<number> {
    const subject = recordingSubject(CAPTURES, instanceName);
    const messages = readSubject(this.bus, { stream: CAPTURES.stream, subject, headersOnly: true, batchSize: 1_024 });
    let bytes = 0;
    for await (const { headers } of messages) bytes += Number(headers?.get(TRAFFIC_BYTES_HEADER));
    return bytes;
  }

  /** Yields the packet blocks of a capture, from after a position in the stream. */
  async *captureChunks(instanceName: string, after: number): AsyncGenerator<{ position: number; blocks: Uint8Array }> {
    const subject = recordingSubject(CAPTURES, instanceName);
    for await (const { seq, data } of readSubject(this.bus, { stream: CAPTURES.stream, subject, after, batchSize: 8 }))
      yield { position: seq, blocks: data };
  }
}
