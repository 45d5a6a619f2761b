import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AckPolicy, DiscardPolicy, nanos, type StreamConfig } from 'nats';
import { errorMessage } from '@kimo/primitives';
import { HealthChecks, Logger } from '@kimo/service';
import { BusConnection } from './bus-connection';
import { EventLogConfig, JetStreamConfig } from './bus.config';
import { CAPPED_STREAMS, cappedStreamLimits } from './capped-streams';
import { JetStreamInspector } from './jetstream-inspector';
import { SIGN_IN_RETENTION_MS } from './key-value-buckets';
import { ALL_EVENTS, BUCKETS, CONSUMER, isJetStreamError, JETSTREAM_ERRORS, STREAM } from './wire';

/** After this time without a heartbeat, NATS gives the events of a dead replica to another replica. */
export const ACK_WAIT_MS = 9_000;
const HOUR_MS = 3_600_000;
const MONTH_MS = 30 * 24 * HOUR_MS;
// KIMO sets no size limit on events or buckets. If an operator does, NATS refuses new messages and keeps the old.
const NEVER_DISCARD = { discard: DiscardPolicy.New };

/**
 * Creates the streams, the buckets and the delivery consumer. Provisioning is repeated after every reconnection, because
 * NATS may have lost its storage.
 */
@Injectable()
export class JetStreamProvisioner implements OnModuleInit {
  /** Why a capped stream could not be set up, by its name. KIMO works without these streams. */
  readonly cappedStreamErrors = new Map<string, string>();
  private readonly appliedLimits = new Map<string, number>();
  private readonly retentionMs: number;
  private readonly replicas: number;
  private provisioned = false;

  constructor(
    eventLog: EventLogConfig,
    jetStream: JetStreamConfig,
    health: HealthChecks,
    private readonly bus: BusConnection,
    private readonly inspector: JetStreamInspector,
    private readonly logger: Logger,
  ) {
    this.retentionMs = eventLog.retentionMs;
    this.replicas = jetStream.replicas;
    health.readiness.push(() => (this.provisioned && bus.isConnected ? undefined : 'JetStream is not available yet'));
  }

  get isProvisioned(): boolean {
    return this.provisioned;
  }

  onModuleInit(): void {
    this.bus.whileConnected((_, disconnected) => void this.keepProvisioned(disconnected));
  }

  private async keepProvisioned(disconnected: AbortSignal): Promise<void> {
    this.provisioned = false;
    while (!disconnected.aborted) {
      try {
        if (!this.provisioned) await this.provision();
        // This read fails if the event log or its consumer has been deleted, and the next turn creates them again.
        await this.inspector.readDeliveryProgress();
        await this.sizeCappedStreams();
        this.provisioned = true;
      } catch (error) {
        if (!disconnected.aborted) this.provisioned = false;
        this.logger.warnThrottled('cannot set up JetStream', error);
      }
      await delay(this.provisioned ? 5_000 : 500, undefined, { signal: disconnected }).catch(() => undefined);
    }
  }

  private async provision(): Promise<void> {
    const { streams, consumers } = await this.bus.manager();
    this.appliedLimits.clear();
    await this.applyStream(STREAM, { subjects: [ALL_EVENTS], max_age: nanos(this.retentionMs), ...NEVER_DISCARD });
    // A cursor must outlive the event that it points at.
    const lifetimes = {
      cursors: this.retentionMs + HOUR_MS,
      undelivered: MONTH_MS,
      flags: MONTH_MS,
      sharedFlags: MONTH_MS,
      captureSizes: this.retentionMs + HOUR_MS,
      // A revocation never expires, because a template may hold the revoked flag for any length of time.
      revokedFlags: 0,
      signIns: SIGN_IN_RETENTION_MS,
      health: MONTH_MS,
    };
    for (const [bucket, ttl] of Object.entries(lifetimes)) {
      const name = BUCKETS[bucket as keyof typeof BUCKETS];
      await this.bus.jetstream.views.kv(name, { ttl, replicas: this.replicas, allow_direct: false });
      await streams.update(`KV_${name}`, { max_age: nanos(ttl), num_replicas: this.replicas, ...NEVER_DISCARD });
    }
    // Unacknowledged events are not limited, so that events which wait for a retry do not hold up the rest.
    const delivery = { ack_wait: nanos(ACK_WAIT_MS), max_ack_pending: -1, max_deliver: -1 };
    // From NATS 2.10, `add` fails if the consumer exists with other settings.
    try {
      await consumers.update(STREAM, CONSUMER, delivery);
    } catch (error) {
      if (!isJetStreamError(error, JETSTREAM_ERRORS.noConsumer)) throw error;
      await consumers.add(STREAM, { durable_name: CONSUMER, ack_policy: AckPolicy.Explicit, ...delivery });
    }
  }

  private async sizeCappedStreams(): Promise<void> {
    const { streams, usedBytes, capacityBytes } = await this.inspector.readStorageUsage();
    const usageOf = (name: string) => streams.find((stream) => stream.name === name);
    const cappedBytes = CAPPED_STREAMS.reduce((sum, { name }) => sum + (usageOf(name)?.bytes ?? 0), 0);
    const limits = cappedStreamLimits(CAPPED_STREAMS, capacityBytes, usedBytes - cappedBytes);
    for (const { name, subjects, maxMessagesPerSubject = -1 } of CAPPED_STREAMS) {
      const limit = limits.get(name) ?? 1;
      if (this.appliedLimits.get(name) === limit && usageOf(name)?.maxBytes === limit) continue;
      try {
        await this.applyStream(name, {
          subjects: [...subjects],
          // What is recorded about an instance can be a little older than the instance's last event.
          max_age: nanos(this.retentionMs + HOUR_MS),
          max_bytes: limit,
          max_msgs_per_subject: maxMessagesPerSubject,
          discard: DiscardPolicy.Old,
        });
        this.appliedLimits.set(name, limit);
        this.cappedStreamErrors.delete(name);
      } catch (error) {
        this.cappedStreamErrors.set(name, errorMessage(error));
        this.logger.warnThrottled(`cannot set up the stream ${name}`, error);
      }
    }
  }

  private async applyStream(name: string, settings: Partial<StreamConfig>): Promise<void> {
    const { streams } = await this.bus.manager();
    const config = { ...settings, num_replicas: this.replicas };
    try {
      await streams.update(name, config);
    } catch (error) {
      if (!isJetStreamError(error, JETSTREAM_ERRORS.noStream)) throw error;
      await streams.add({ name, ...config });
    }
  }
}
