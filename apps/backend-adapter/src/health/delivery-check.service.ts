import { Injectable } from '@nestjs/common';
import { instanceUidOf } from '@kimo/backend';
import { EventLog, EventLogConfig, JetStreamInspector, KeyValueBuckets, MAX_LISTED } from '@kimo/bus';
import type { HealthIssue } from '@kimo/contracts';
import { Clock } from '@kimo/service';
import { findDeliveryIssues, findSetAsideIssues } from './delivery-issues';

/** Finds out whether the platform takes the events in the event log. */
@Injectable()
export class DeliveryCheck {
  private setAside?: { readonly version: string; readonly issues: HealthIssue[] };

  constructor(
    private readonly config: EventLogConfig,
    private readonly inspector: JetStreamInspector,
    private readonly eventLog: EventLog,
    private readonly buckets: KeyValueBuckets,
    private readonly clock: Clock,
  ) {}

  async run(): Promise<{ waiting: number; issues: HealthIssue[] }> {
    const { waiting, doneUpTo } = await this.inspector.readDeliveryProgress();
    const setAside = await this.checkSetAside();
    const event = waiting > 0 ? (await this.eventLog.firstAfter(doneUpTo))?.event : undefined;
    if (!event) return { waiting, issues: setAside };
    const cursor = (await this.buckets.cursors.get(instanceUidOf(event)))?.value ?? { done: 0 };
    const issues = findDeliveryIssues({ event, cursor, waiting }, this.config.retentionMs, this.clock.now());
    return { waiting, issues: [...issues, ...setAside] };
  }

  /** Listing the bucket takes a read for each event, so it is done only after a change. */
  private async checkSetAside(): Promise<HealthIssue[]> {
    const version = await this.inspector.readBucketVersion('undelivered');
    if (this.setAside?.version !== version)
      this.setAside = { version, issues: findSetAsideIssues(await this.buckets.undelivered.newest(MAX_LISTED)) };
    return this.setAside.issues;
  }
}
