import { Injectable } from '@nestjs/common';
import { Histogram } from 'prom-client';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { KubeEventRecorder } from '@kimo/controller';
import { type ChallengeInstance, INSTANCE_KIND } from '@kimo/crd';
import {
  ANNOTATIONS,
  hasReason,
  isTerminal,
  nextStatus,
  type ObservedStatus,
  requestedAt,
  withNextStatus,
} from '@kimo/domain';
import { Outbox } from '@kimo/outbox';
import { isSameJson } from '@kimo/primitives';
import { Clock, Logger } from '@kimo/service';

const timeToRunning = new Histogram({
  name: 'kimo_time_to_running_seconds',
  help: "From a player's request until the instance is recorded as Running.",
  labelNames: ['start'],
  buckets: [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20, 30, 60, 120, 300],
});
for (const start of ['cold', 'warm']) timeToRunning.zero({ start });

/** Writes an instance's status if it has changed, and reports a new phase in the log, the metrics and an Event. */
@Injectable()
export class StatusWriter {
  constructor(
    private readonly instances: InstanceCache,
    private readonly templateCache: TemplateCache,
    private readonly outbox: Outbox,
    private readonly kubeEvents: KubeEventRecorder,
    private readonly logger: Logger,
    private readonly clock: Clock,
  ) {}

  /** `detail` explains the reason to admins. */
  async write(
    stored: ChallengeInstance,
    observed: ObservedStatus,
    now: number,
    detail?: string,
  ): Promise<ChallengeInstance> {
    // The first expiresAt must already respect the round. From then on the lifecycle controller follows the round.
    const instance = stored.status?.startedAt ? stored : this.templateCache.withClosingTime(stored, now);
    // Changes from the spec and the clock are applied first, so that a `reset` event precedes the events that
    // it causes.
    const status = nextStatus(withNextStatus(instance, now), observed, now);
    if (isSameJson(status, stored.status)) return stored;
    const events = status.events?.filter(({ sequence }) => sequence > this.outbox.published(stored));
    const written = await this.instances.all.replaceStatus({ ...stored, status: { ...status, events } });
    this.announceChange(stored, written, detail);
    return written;
  }

  private announceChange(
    { status: before = {} }: ChallengeInstance,
    instance: ChallengeInstance,
    detail: string | undefined,
  ): void {
    const { metadata, spec, status: { phase, reason, message, startedAt, asleep } = {} } = instance;
    if (startedAt && !before.startedAt)
      timeToRunning.observe(
        { start: spec.claimedAt ? 'warm' : 'cold' },
        Math.max(0, this.clock.now() - requestedAt(instance)) / 1_000,
      );
    if (asleep !== before.asleep)
      this.logger.info(asleep ? 'the instance has fallen asleep' : 'the instance wakes', { instance: metadata.name });
    if (phase === before.phase && reason === before.reason) return;
    const requestId = metadata.annotations?.[ANNOTATIONS.requestId];
    this.logger.info('the phase has changed', { instance: metadata.name, phase, reason, requestId });
    const isProblem = phase === 'Failed' || (!isTerminal(phase) && !hasReason(instance.status, 'Reset'));
    if (reason && isProblem)
      this.kubeEvents.warn(INSTANCE_KIND, instance, reason, [message, detail].filter(Boolean).join(' '));
  }
}
