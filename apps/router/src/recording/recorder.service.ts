import { setTimeout as delay } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import PQueue from 'p-queue';
import { BusConnection, RecordingWriter } from '@kimo/bus';
import { Clock, Logger } from '@kimo/service';
import {
  type ConnectionInfo,
  type ConnectionCallbacks,
  type ConnectionObserver,
  ConnectionObservers,
} from '../connection-observer';
import { InstanceRecording } from './instance-recording';
import { MemoryBudget } from './memory-budget';

const FLUSH_INTERVAL_MS = 1_000;
const SHUTDOWN_FLUSH_MS = 2_000;
/** An instance's totals are kept this long after its last connection, so that a later batch continues them. */
const FORGET_AFTER_MS = 10 * 60_000;
const MAX_BUFFERED_CONNECTIONS = 100_000;
const MAX_BUFFERED_CAPTURE_BYTES = 48 * 1024 * 1024;

/** Records connections in memory, and stores them in JetStream each second. No connection ever waits for NATS. */
@Injectable()
export class RecorderService implements ConnectionObserver, OnModuleInit, BeforeApplicationShutdown {
  /** The key is the instance's UID. */
  private readonly recordings = new Map<string, InstanceRecording>();
  private readonly budgets = {
    connections: new MemoryBudget(MAX_BUFFERED_CONNECTIONS),
    captures: new MemoryBudget(MAX_BUFFERED_CAPTURE_BYTES),
  };
  private readonly writes = new PQueue({ concurrency: 64 });
  /** Queued or being written. */
  private readonly flushing = new Set<InstanceRecording>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly observers: ConnectionObservers,
    private readonly bus: BusConnection,
    private readonly writer: RecordingWriter,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    this.observers.add(this);
    this.timer = setInterval(() => this.startFlushes(), FLUSH_INTERVAL_MS);
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    const deadline = AbortSignal.timeout(SHUTDOWN_FLUSH_MS);
    const flushAll = async (): Promise<void> => {
      for (this.startFlushes(); this.flushing.size > 0 && !deadline.aborted; this.startFlushes())
        await this.writes.onIdle();
    };
    await Promise.race([flushAll(), delay(SHUTDOWN_FLUSH_MS, undefined, { ref: false })]);
  }

  connectionWanted(connection: ConnectionInfo): ConnectionCallbacks {
    const { name, uid } = connection.instance.metadata;
    let recording = this.recordings.get(uid);
    if (!recording)
      this.recordings.set(uid, (recording = new InstanceRecording({ name, uid }, this.budgets, this.clock)));
    return recording.record(connection);
  }

  private startFlushes(): void {
    const forgetBefore = this.clock.now() - FORGET_AFTER_MS;
    for (const [uid, recording] of this.recordings) {
      if (recording.isFlushed) {
        if (recording.isIdleSince(forgetBefore)) this.recordings.delete(uid);
      } else if (this.bus.isConnected && !this.flushing.has(recording)) {
        this.flushing.add(recording);
        void this.writes.add(() => this.flush(recording));
      }
    }
  }

  private async flush(recording: InstanceRecording): Promise<void> {
    try {
      await recording.flush(this.writer);
    } catch (error) {
      this.logger.warnThrottled('cannot store connections or captures', error);
    } finally {
      this.flushing.delete(recording);
    }
  }
}
