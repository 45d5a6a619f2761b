import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { nanos } from 'nats';
import { Logger } from '@kimo/service';
import { BusConnection } from '../bus-connection';
import { EventLogConfig, JetStreamConfig } from '../bus.config';
import { isJetStreamError, JETSTREAM_ERRORS } from '../wire';
import { RecordingConfig } from './recording.config';
import { CAPTURE_SIZES_BUCKET, CAPTURES, CONNECTIONS, MAX_BATCHES_PER_INSTANCE } from './recording-wire';

/**
 * Creates the streams of connections and captures on every connection to NATS. They are created apart from the event
 * log, so that a store with no room for them still takes events.
 */
@Injectable()
export class RecordingProvisioner implements OnModuleInit {
  constructor(
    private readonly config: RecordingConfig,
    private readonly eventLog: EventLogConfig,
    private readonly jetStream: JetStreamConfig,
    private readonly bus: BusConnection,
    private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    if (this.config.enabled) this.bus.whileConnected((_, disconnected) => void this.provisionWithRetry(disconnected));
  }

  private async provisionWithRetry(disconnected: AbortSignal): Promise<void> {
    while (!disconnected.aborted) {
      try {
        return await this.provision();
      } catch (error) {
        this.logger.warnThrottled('cannot create the streams of connections and captures', error);
      }
      await delay(1_000, undefined, { signal: disconnected }).catch(() => undefined);
    }
  }

  private async provision(): Promise<void> {
    const { streams } = await this.bus.manager();
    const { retentionMs } = this.eventLog;
    const { replicas } = this.jetStream;
    const common = { max_age: nanos(retentionMs), num_replicas: replicas };
    const wanted = [
      [CONNECTIONS, { max_bytes: this.config.connectionStorageBytes, max_msgs_per_subject: MAX_BATCHES_PER_INSTANCE }],
      [CAPTURES, { max_bytes: this.config.captureStorageBytes }],
    ] as const;
    for (const [{ stream, prefix }, limits] of wanted) {
      await streams.update(stream, { ...common, ...limits }).catch((error: unknown) => {
        if (!isJetStreamError(error, JETSTREAM_ERRORS.noStream)) throw error;
        return streams.add({ name: stream, subjects: [`${prefix}.*`], ...common, ...limits });
      });
    }
    await this.bus.jetstream.views.kv(CAPTURE_SIZES_BUCKET, { ttl: retentionMs, replicas, allow_direct: false });
    await streams.update(`KV_${CAPTURE_SIZES_BUCKET}`, common);
  }
}
