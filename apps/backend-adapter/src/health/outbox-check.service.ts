import { Injectable } from '@nestjs/common';
import { EventLog, EventLogConfig } from '@kimo/bus';
import { type HealthIssue, healthIssue } from '@kimo/contracts';
import type { ChallengeInstance } from '@kimo/crd';
import { originalUidOf } from '@kimo/domain';
import { Clock } from '@kimo/service';
import { ChallengeLookup } from '../challenges/challenge-lookup.service';

// Publishing takes milliseconds, but a controller's replica needs some seconds to take over from one that has died.
const STUCK_MS = 15_000;
// A younger event is on its way, and not worth a read of the log.
const IN_FLIGHT_MS = 2_000;

/**
 * Compares the events in each instance's status with the event log. This needs no word from the controllers that
 * publish them, so it also works when those are down or cannot reach NATS.
 */
@Injectable()
export class OutboxCheck {
  /** The sequence number of each instance's last event that was seen in the log, by UID. */
  private published = new Map<string, number>();

  constructor(
    private readonly config: EventLogConfig,
    private readonly challenges: ChallengeLookup,
    private readonly eventLog: EventLog,
    private readonly clock: Clock,
  ) {}

  async run(storageIssues: readonly HealthIssue[]): Promise<{ waiting: number; issues: HealthIssue[] }> {
    const now = this.clock.now();
    const instances = this.challenges.listInstances();
    this.published = new Map(instances.map(({ metadata: { uid } }) => [uid, this.published.get(uid) ?? 0]));
    let waiting = 0;
    let oldest = { time: Infinity, instance: '' };
    for (const instance of instances) {
      for (const time of await this.readUnpublishedTimes(instance, now)) {
        waiting++;
        if (time < oldest.time) oldest = { time, instance: instance.metadata.name };
      }
    }
    if (now - oldest.time < STUCK_MS) return { waiting, issues: [] };
    const storageFault = storageIssues.find(({ severity }) => severity === 'critical');
    const cause = `events do not reach the event log${storageFault ? `, because ${storageFault.cause}` : ''}`;
    const remedy = storageFault
      ? ''
      : ' Check that the instance controller runs, and see its log for errors from NATS.';
    const detail = `Events that wait in their instances' statuses: ${waiting}. The oldest is in ${oldest.instance}. None is lost while its instance exists.${remedy}`;
    return { waiting, issues: [healthIssue('outbox_stuck', oldest.time, cause, detail)] };
  }

  private async readUnpublishedTimes(instance: ChallengeInstance, now: number): Promise<number[]> {
    const { uid } = instance.metadata;
    const unpublishedTimes = (): number[] =>
      (instance.status?.events ?? [])
        .filter(({ sequence }) => sequence > (this.published.get(uid) ?? 0))
        .map(({ time }) => Date.parse(time))
        // An event that is older than the retention has aged out of the log.
        .filter((time) => now - time >= IN_FLIGHT_MS && now - time < this.config.retentionMs);
    if (unpublishedTimes().length === 0) return [];
    const latest = await this.eventLog.latestOf(instance.spec.team ?? null, originalUidOf(instance));
    this.published.set(uid, latest?.event.data.sequence ?? 0);
    return unpublishedTimes();
  }
}
