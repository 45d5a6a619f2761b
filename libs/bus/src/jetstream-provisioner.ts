import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AckPolicy, nanos } from 'nats';
import { Gauge } from 'prom-client';
import { HealthChecks, Logger } from '@kimo/service';
import { BusConnection } from './bus-connection';
import { EventLogConfig, JetStreamConfig } from './bus.config';
import { SIGN_IN_RETENTION_MS } from './key-value-buckets';
import { ALL_EVENTS, BUCKETS, CONSUMER, isJetStreamError, JETSTREAM_ERRORS, STREAM } from './wire';

/** After this time without a heartbeat, NATS gives the events of a dead replica to another replica. */
export const ACK_WAIT_MS = 9_000;
const MONTH_MS = 30 * 24 * 3_600_000;

const backlog = new Gauge({
  name: 'kimo_delivery_backlog',
  help: 'Events in the log that the platform has not taken yet.',
});

/**
 * Creates the stream, the buckets and the delivery consumer, and reports the delivery backlog. Provisioning is repeated
 * after every reconnection, because NATS may have lost its storage.
 */
@Injectable()
export class JetStreamProvisioner implements OnModuleInit {
  private readonly retentionMs: number;
  private readonly replicas: number;
  private provisioned = false;

  constructor(
    eventLog: EventLogConfig,
    jetStream: JetStreamConfig,
    health: HealthChecks,
    private readonly bus: BusConnection,
    private readonly logger: Logger,
  ) {
    this.retentionMs = eventLog.retentionMs;
    this.replicas = jetStream.replicas;
    health.readiness.push(() => (this.provisioned && bus.isConnected ? undefined : 'JetStream is not available yet'));
  }

  onModuleInit(): void {
    this.bus.whileConnected((_, disconnected) => void this.keepProvisioned(disconnected));
  }

  private async keepProvisioned(disconnected: AbortSignal): Promise<void> {
    this.provisioned = false;
    while (!disconnected.aborted) {
      try {
        if (!this.provisioned) await this.provision();
        this.provisioned = true;
        const { num_pending, num_ack_pending } = await (await this.bus.manager()).consumers.info(STREAM, CONSUMER);
        backlog.set(num_pending + num_ack_pending);
      } catch (error) {
        if (!disconnected.aborted) this.provisioned = false;
        this.logger.warnThrottled('cannot set up JetStream', error);
      }
      await delay(this.provisioned ? 5_000 : 500, undefined, { signal: disconnected }).catch(() => undefined);
    }
  }

  private async provision(): Promise<void> {
    const { streams, consumers } = await this.bus.manager();
    const limits = { max_age: nanos(this.retentionMs), num_replicas: this.replicas };
    try {
      await streams.update(STREAM, limits);
    } catch (error) {
      if (!isJetStreamError(error, JETSTREAM_ERRORS.noStream)) throw error;
      await streams.add({ name: STREAM, subjects: [ALL_EVENTS], ...limits });
    }
    // A cursor must outlive the event that it points at.
    const lifetimes = {
      cursors: this.retentionMs + 3_600_000,
      undelivered: MONTH_MS,
      flags: MONTH_MS,
      sharedFlags: MONTH_MS,
      // A revocation never expires, because a template may hold the revoked flag for any length of time.
      revokedFlags: 0,
      signIns: SIGN_IN_RETENTION_MS,
    };
    for (const [bucket, ttl] of Object.entries(lifetimes)) {
      const name = BUCKETS[bucket as keyof typeof BUCKETS];
      await this.bus.jetstream.views.kv(name, { ttl, replicas: this.replicas, allow_direct: false });
      await streams.update(`KV_${name}`, { max_age: nanos(ttl), num_replicas: this.replicas });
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
}
