import { Counter } from 'prom-client';
import type { RecordingWriter } from '@kimo/bus';
import type { Clock } from '@kimo/service';
import type { ConnectionInfo, ConnectionCallbacks } from '../connection-observer';
import { CaptureBuffer } from './capture-buffer';
import { ConnectionRecordBuffer } from './connection-record-buffer';
import type { MemoryBudget } from './memory-budget';
import { type Sender, TcpStreamEncoder } from './tcp-stream-encoder';

const droppedConnections = new Counter({
  name: 'kimo_router_dropped_connection_records_total',
  help: 'Connections that the connection log had no room for.',
});
const droppedCaptureBytes = new Counter({
  name: 'kimo_router_dropped_capture_bytes_total',
  help: 'Bytes of traffic that a capture had no room for.',
});

export interface RecordingBudgets {
  /** In records. */
  readonly connections: MemoryBudget;
  /** In bytes. */
  readonly captures: MemoryBudget;
}

/** Records the connections of one instance on this replica, and their bytes if the instance has a capture. */
export class InstanceRecording {
  private readonly connections: ConnectionRecordBuffer;
  private capture?: CaptureBuffer;
  private openConnections = 0;
  private lastClosedAt = 0;

  constructor(
    private readonly instance: { readonly name: string; readonly uid: string },
    private readonly budgets: RecordingBudgets,
    private readonly clock: Clock,
  ) {
    this.connections = new ConnectionRecordBuffer(instance.name, budgets.connections);
  }

  get isFlushed(): boolean {
    return this.connections.isEmpty && (this.capture?.isEmpty ?? true);
  }

  isIdleSince(time: number): boolean {
    return this.openConnections === 0 && this.lastClosedAt < time;
  }

  record(connection: ConnectionInfo): ConnectionCallbacks {
    const { port, client } = connection;
    const number = this.connections.countConnection();
    const openedAt = this.clock.now();
    const capturing = this.captureListener(connection);
    this.openConnections++;
    this.connections.put([number, port.name, client.address, openedAt, null, 0, 0]);
    return {
      ...capturing,
      closed: (counts) => {
        capturing?.closed(counts);
        this.openConnections--;
        const closedAt = (this.lastClosedAt = this.clock.now());
        if (
          !this.connections.put([
            number,
            port.name,
            client.address,
            openedAt,
            closedAt,
            counts.bytesIn,
            counts.bytesOut,
          ])
        )
          droppedConnections.inc();
      },
    };
  }

  /** The capture goes first, so that the stored totals are not ahead of it. Its failure does not hold up the log. */
  async flush(writer: RecordingWriter): Promise<void> {
    try {
      await this.capture?.flush(writer);
    } finally {
      await this.connections.flush(writer);
    }
  }

  private captureListener({ instance, port, client }: ConnectionInfo): ConnectionCallbacks | undefined {
    const maxBytes = instance.status.routing?.captureBytes;
    if (maxBytes === undefined) return undefined;
    const capture = (this.capture ??= new CaptureBuffer(this.instance, this.budgets.captures, (bytes) =>
      droppedCaptureBytes.inc(bytes),
    ));
    capture.resize(maxBytes);
    const encoder = new TcpStreamEncoder(client, port.containerPort);
    const captureData = (sender: Sender, chunk: Buffer): void => {
      this.connections.countCaptureBytes(chunk.length);
      if (!capture.isFull) return capture.add(encoder.data(this.clock.now(), sender, chunk));
      encoder.skip(sender, chunk.length);
      droppedCaptureBytes.inc(chunk.length);
    };
    capture.add(encoder.open(this.clock.now()));
    return {
      dataIn: (chunk) => captureData('client', chunk),
      dataOut: (chunk) => captureData('instance', chunk),
      closed: () => capture.add(encoder.close(this.clock.now())),
    };
  }
}
