import { Injectable } from '@nestjs/common';
import { BusConnection } from '../bus-connection';
import { KeyValueBucket } from '../key-value-bucket';
import { BUCKETS, headersOf } from '../wire';
import { CAPTURES, type ConnectionBatch, CONNECTIONS, recordingSubject, TRAFFIC_BYTES_HEADER } from './recording-wire';

export interface CaptureChunk {
  /** JetStream stores a chunk once, however often a chunk with this id is sent. */
  readonly id: string;
  readonly blocks: Uint8Array;
  readonly trafficBytes: number;
}

/** Stores connections and captures in JetStream. */
@Injectable()
export class RecordingWriter {
  /** The size of each capture so far, by the instance's UID. Router replicas share `maxBytes` through this bucket. */
  private readonly captureSizes: KeyValueBucket<number>;

  constructor(private readonly bus: BusConnection) {
    this.captureSizes = new KeyValueBucket(bus, BUCKETS.captureSizes);
  }

  async appendConnections(instanceName: string, batch: ConnectionBatch): Promise<void> {
    await this.bus.jetstream.publish(recordingSubject(CONNECTIONS, instanceName), JSON.stringify(batch));
  }

  /** Takes up to `wanted` bytes of the room that is left in an instance's capture, and returns how many it took. */
  async reserveCaptureBytes(instanceUid: string, wanted: number, maxBytes: number): Promise<number> {
    for (;;) {
      const { value: used = 0, revision = 0 } = (await this.captureSizes.get(instanceUid)) ?? {};
      const taken = Math.min(wanted, maxBytes - used);
      if (taken <= 0) return 0;
      if (await this.captureSizes.swap(instanceUid, used + taken, revision)) return taken;
    }
  }

  async appendCapture(instanceName: string, { id, blocks, trafficBytes }: CaptureChunk): Promise<void> {
    const headers = headersOf({ [TRAFFIC_BYTES_HEADER]: String(trafficBytes) });
    await this.bus.jetstream.publish(recordingSubject(CAPTURES, instanceName), blocks, { msgID: id, headers });
  }
}
