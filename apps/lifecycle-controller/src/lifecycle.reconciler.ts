import { Injectable } from '@nestjs/common';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { earliest, type RequeueAt, updateStatusIfChanged } from '@kimo/controller';
import type { ChallengeInstance, ChallengeSet } from '@kimo/crd';
import { isLiveInstance, nextStatus, type ObservedStatus, templateClosingTime, withClosingTime } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { Clock, SingleFlight } from '@kimo/service';
import {
  EARLY_END_MESSAGES,
  type EarlyEndReason,
  earlyEndReason,
  isOpenWithinClockSkew,
  nextLifecycleStep,
} from './lifecycle-rules';

// A watch is seldom behind for longer than this.
const STALE_CACHE_RETRY_MS = 1_000;

/**
 * Keeps an instance's expiry within its round, warns before the instance expires, and ends an instance whose time, round
 * or template is gone. Every write is version-checked, so an extension that is stored first wins over an expiry that was
 * decided from a stale cache.
 */
@Injectable()
export class LifecycleReconciler {
  /** A round that moves or closes changes many instances at once, and they share one uncached list of the sets. */
  private readonly setListing = new SingleFlight<ChallengeSet[]>();

  constructor(
    private readonly instances: InstanceCache,
    private readonly templateCache: TemplateCache,
    private readonly clock: Clock,
  ) {}

  async reconcile(name: string): Promise<RequeueAt> {
    const instance = this.instances.all.get(name);
    if (!instance) return undefined;
    const now = this.clock.now();
    const reason = await this.findEarlyEndReason(instance, now);
    if (reason) {
      const cutShort = { at: toTimestamp(now), reason, message: EARLY_END_MESSAGES[reason] };
      return this.writeStatus(reason === 'RoundClosed' ? this.withRoundClosed(instance, now) : instance, { cutShort });
    }
    if (!this.hasRoundMoved(instance, now)) return this.runLifecycleStep(instance, now);
    const moved = this.templateCache.withClosingTime(instance, now, await this.listSets());
    if (moved === instance) return earliest(await this.runLifecycleStep(instance, now), now + STALE_CACHE_RETRY_MS);
    await this.instances.all.replaceStatus({ ...instance, status: nextStatus(moved, {}, this.clock.now()) });
    return undefined;
  }

  private hasRoundMoved(instance: ChallengeInstance, now: number): boolean {
    const hasExpiry = isLiveInstance(instance) && instance.status?.startedAt !== undefined;
    return hasExpiry && this.templateCache.withClosingTime(instance, now) !== instance;
  }

  /** A round that was deleted, or no longer lists the template, has no end of its own in the past. */
  private withRoundClosed(instance: ChallengeInstance, now: number): ChallengeInstance {
    const end = templateClosingTime(instance.spec.templateRef, this.templateCache.sets.list(), now) ?? now;
    const ranUntilEnd = end <= now && end >= Date.parse(instance.status?.startedAt ?? '');
    return withClosingTime(instance, ranUntilEnd ? end : now);
  }

  private listSets(): Promise<ChallengeSet[]> {
    return this.setListing.run('', () => this.templateCache.sets.api.list());
  }

  private async runLifecycleStep(instance: ChallengeInstance, now: number): Promise<RequeueAt> {
    const step = nextLifecycleStep(instance, now);
    switch (step.do) {
      case 'writeStatus':
        return this.writeStatus(instance, {});
      case 'delete':
        // Foreground deletion removes the children at once, without waiting for the instance's finalizer.
        await this.instances.all.delete(instance, { foreground: true, ifUnchanged: true });
        return undefined;
      case 'wait':
        return earliest(step.until, this.templateCache.nextChange(instance.spec.templateRef, now));
    }
  }

  /** An instance can be cached before its template or its set is, so uncached reads must confirm the reason. */
  private async findEarlyEndReason(instance: ChallengeInstance, now: number): Promise<EarlyEndReason | undefined> {
    const { templateCache } = this;
    const name = instance.spec.templateRef;
    const reasonGiven = (template = templateCache.templates.get(name), sets = templateCache.sets.list()) =>
      earlyEndReason(
        instance,
        template?.metadata.deletionTimestamp ? undefined : template?.metadata.uid,
        isOpenWithinClockSkew((time) => templateCache.availability(name, time, sets) === 'open', now),
      );
    if (!reasonGiven()) return undefined;
    const [template, sets] = await Promise.all([templateCache.templates.fetch(name), this.listSets()]);
    return reasonGiven(template, sets);
  }

  /** No requeue is needed, because the write itself queues the instance again. */
  private async writeStatus(instance: ChallengeInstance, observed: ObservedStatus): Promise<RequeueAt> {
    await updateStatusIfChanged(this.instances.all, instance, nextStatus(instance, observed, this.clock.now()));
    return undefined;
  }
}
