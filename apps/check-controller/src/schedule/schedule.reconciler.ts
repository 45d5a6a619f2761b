import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import { earliest, type RequeueAt } from '@kimo/controller';
import type { ChallengeInstance, ChallengeTemplate } from '@kimo/crd';
import { LABELS } from '@kimo/domain';
import { Clock } from '@kimo/service';
import { CheckCaches } from '../check-caches';
import { CheckControllerConfig } from '../check-controller.config';
import { buildCheckInstance } from '../check-instance';
import { byUrgency, type NextCheck, nextCheckOf } from './next-check';

const isRunningIn = (running: readonly ChallengeInstance[], { template }: NextCheck): boolean =>
  running.some(({ spec }) => spec.templateRef === template.metadata.name);

/** Starts the checks that are due, a few at a time. A check starts with the creation of its instance. */
@Injectable()
export class CheckScheduleReconciler {
  constructor(
    private readonly config: CheckControllerConfig,
    private readonly caches: CheckCaches,
    private readonly instanceCache: InstanceCache,
    private readonly clock: Clock,
  ) {}

  async reconcile(): Promise<RequeueAt> {
    const now = this.clock.now();
    const running = this.caches.checkInstances();
    if (running.length >= this.config.checksAtOnce || this.caches.isAnyPlayerWaitingForRoom()) return undefined;
    const { burstEndsAt } = this.instanceCache.startRate;
    if (now < burstEndsAt) return burstEndsAt;

    const upcoming = this.caches.templates
      .list()
      .flatMap((template) => this.nextCheckOf(template) ?? [])
      .filter((check) => !isRunningIn(running, check));
    const due = upcoming.filter(({ dueAt }) => dueAt <= now).sort(byUrgency);
    if (due.length > 0) await this.start(due, now);
    return earliest(...upcoming.map(({ dueAt }) => dueAt).filter((dueAt) => now < dueAt));
  }

  /**
   * A result is stored before its instance is deleted. The instances are therefore read first and the template after
   * them, both uncached, so that a check that has just finished is seen in one or the other and is not run again.
   */
  private async start(due: readonly NextCheck[], now: number): Promise<void> {
    const { instances, templates } = this.caches;
    const running = await instances.api.list({ labelSelector: LABELS.check });
    for (const cached of due) {
      if (running.length >= this.config.checksAtOnce) return;
      if (isRunningIn(running, cached)) continue;
      const template = await templates.fetch(cached.template.metadata.name);
      const check = template && this.nextCheckOf(template);
      if (!check || now < check.dueAt) continue;
      const draft = buildCheckInstance(template, check.target, this.caches.requestCountOf(template), now);
      running.push(await instances.create(draft));
    }
  }

  private nextCheckOf(template: ChallengeTemplate): NextCheck | undefined {
    return template.spec.check && nextCheckOf(template, this.caches.requestCountOf(template));
  }
}
