import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { BusConnection, JetStreamProvisioner, KeyValueBuckets } from '@kimo/bus';
import { type AdapterHealth, type HealthIssue, healthIssue } from '@kimo/contracts';
import { errorMessage, isSameJson } from '@kimo/primitives';
import { Clock, Logger } from '@kimo/service';
import { CtfdTokenCheck } from './ctfd-token-check.service';
import { DeliveryCheck } from './delivery-check.service';
import { recordHealthMetrics } from './health-metrics';
import { withEarliestTimes, sinceByCode } from './issue-times';
import { OutboxCheck } from './outbox-check.service';
import { StorageCheck } from './storage-check.service';

const INTERVAL_MS = 2_500;
// A replica that has just connected needs a moment to create the streams, and a NATS cluster to elect its leaders.
const SETTLE_MS = 10_000;
// The gateway waits 3 s for the report.
const FIRST_CHECK_WAIT_MS = 2_000;
const SINCE_KEY = 'since';

/**
 * Runs the health checks at an interval, so that requests to the public health route cause no work in JetStream. Every
 * check reads shared state or asks the platform, so all replicas come to the same result.
 */
@Injectable()
export class HealthMonitor implements OnModuleInit {
  private latest: AdapterHealth = { issues: [], storage: null, backlog: null };
  private readonly firstCheck = new AbortController();

  constructor(
    private readonly bus: BusConnection,
    private readonly provisioner: JetStreamProvisioner,
    private readonly buckets: KeyValueBuckets,
    private readonly storage: StorageCheck,
    private readonly outboxes: OutboxCheck,
    private readonly delivery: DeliveryCheck,
    private readonly ctfdToken: CtfdTokenCheck,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    recordHealthMetrics(this.latest);
    this.bus.whileConnected((_, disconnected) => void this.keepChecking(disconnected));
  }

  /** Waits briefly for the first check, so that a replica which has just started does not report that all is well. */
  async getLatest(): Promise<AdapterHealth> {
    await delay(FIRST_CHECK_WAIT_MS, undefined, { signal: this.firstCheck.signal }).catch(() => undefined);
    return this.latest;
  }

  private async keepChecking(disconnected: AbortSignal): Promise<void> {
    const settledAt = this.clock.now() + SETTLE_MS;
    while (!disconnected.aborted) {
      const isSettling = !this.provisioner.isProvisioned && this.clock.now() < settledAt;
      if (!isSettling) {
        const health = await this.check().catch((error: unknown) => this.unavailable(error));
        if (!disconnected.aborted) this.publish(health);
      }
      await delay(isSettling ? 50 : INTERVAL_MS, undefined, { signal: disconnected }).catch(() => undefined);
    }
  }

  private async check(): Promise<AdapterHealth> {
    const storage = await this.storage.run();
    const [outboxes, delivery] = await Promise.all([this.outboxes.run(storage.issues), this.delivery.run()]);
    return {
      issues: [
        ...(await this.withSharedTimes(storage.issues)),
        ...outboxes.issues,
        ...delivery.issues,
        ...this.ctfdToken.run(),
      ],
      storage: storage.usage,
      backlog: { inLog: delivery.waiting, inOutboxes: outboxes.waiting },
    };
  }

  /** JetStream does not know since when it is nearly full, so the first replica that notices stores the time. */
  private async withSharedTimes(issues: readonly HealthIssue[]): Promise<HealthIssue[]> {
    const stored = (await this.buckets.health.get(SINCE_KEY))?.value ?? {};
    const dated = withEarliestTimes(withEarliestTimes(issues, stored), sinceByCode(this.latest.issues));
    // This write fails while the storage is full, and that issue has its time from the last write that worked.
    if (!isSameJson(sinceByCode(dated), stored))
      await this.buckets.health.put(SINCE_KEY, sinceByCode(dated)).catch(() => undefined);
    return dated;
  }

  private unavailable(error: unknown): AdapterHealth {
    const detail = `${errorMessage(error)}. NATS turns JetStream off when its disk is full, and a NATS cluster needs most of its servers. See the log of NATS.`;
    const issue = healthIssue('storage_unavailable', this.clock.now(), 'JetStream does not answer', detail);
    return { issues: withEarliestTimes([issue], sinceByCode(this.latest.issues)), storage: null, backlog: null };
  }

  private publish(health: AdapterHealth): void {
    const [before, after] = [sinceByCode(this.latest.issues), sinceByCode(health.issues)];
    for (const { code, cause, detail, severity } of health.issues)
      if (!before[code]) this.logger[severity === 'info' ? 'info' : 'warn'](`health issue: ${cause}`, { code, detail });
    for (const code of Object.keys(before)) if (!after[code]) this.logger.info('a health issue has ended', { code });
    this.latest = health;
    this.firstCheck.abort();
    recordHealthMetrics(health);
  }
}
