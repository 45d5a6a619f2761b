import { Injectable } from '@nestjs/common';
import { type InstanceEvent, instanceEvent, isLastEvent } from '@kimo/backend';
import { BusClient, EventLog, EventLogConfig } from '@kimo/bus';
import type { ChallengeInstance } from '@kimo/crd';
import { ANNOTATIONS, type ViewContext } from '@kimo/domain';
import { Clock } from '@kimo/service';
import { FlagRecorder } from './flag-recorder';

interface Progress {
  /** The sequence number of the instance's last event in the event log. */
  readonly sequence: number;
  /** That event's position in the event log. */
  readonly position: number;
}

const NOTHING_PUBLISHED: Progress = { sequence: 0, position: 0 };

/**
 * Copies the events in an instance's status (its outbox) to the event log, once each and in order. The log accepts an
 * event only directly after the instance's previous event, and so records the progress itself. Publishing therefore
 * costs no write to Kubernetes, and any number of processes can publish at once.
 */
@Injectable()
export class Outbox {
  private readonly progress = new Map<string, Progress>();
  private readonly retentionMs: number;

  constructor(
    config: EventLogConfig,
    private readonly client: BusClient,
    private readonly eventLog: EventLog,
    private readonly flags: FlagRecorder,
    private readonly clock: Clock,
  ) {
    this.retentionMs = config.retentionMs;
  }

  /** The last sequence number that this process knows to be in the log. */
  published({ metadata }: ChallengeInstance): number {
    return this.progress.get(metadata.uid)?.sequence ?? 0;
  }

  isFlushed(instance: ChallengeInstance): boolean {
    const { events = [] } = instance.status ?? {};
    return events.every(({ sequence }) => sequence <= this.published(instance)) && this.flags.isUpToDate(instance);
  }

  async flush(instance: ChallengeInstance, context: ViewContext): Promise<void> {
    const { uid, annotations } = instance.metadata;
    // A platform that hears of a running instance can at once verify its flag.
    await this.flags.recordNew(instance);
    for (const recorded of instance.status?.events ?? []) {
      while (this.published(instance) < recorded.sequence) {
        const event = instanceEvent(instance, recorded, context);
        const progress = this.progress.get(uid) ?? NOTHING_PUBLISHED;
        // The log has already dropped an event this old, and appending the event again would deliver it twice.
        const agedOut = this.clock.now() - Date.parse(recorded.time) > this.retentionMs;
        if (isLastEvent(event)) await this.flags.recordAll(instance);
        const position = agedOut
          ? progress.position
          : await this.client.append({
              event,
              after: progress.position,
              requestId: annotations?.[ANNOTATIONS.requestId],
            });
        // The append gives no position if another replica has published this event. The log knows how far it got.
        this.progress.set(
          uid,
          position === undefined ? await this.readProgressFromLog(event) : { sequence: recorded.sequence, position },
        );
      }
    }
  }

  forget(instance: ChallengeInstance): void {
    this.progress.delete(instance.metadata.uid);
    this.flags.forget(instance);
  }

  private async readProgressFromLog(event: InstanceEvent): Promise<Progress> {
    const latest = await this.eventLog.latestOfInstance(event);
    return latest ? { sequence: latest.event.data.sequence, position: latest.position } : NOTHING_PUBLISHED;
  }
}
