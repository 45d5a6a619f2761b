import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import type { ChallengeInstance, ChallengeTemplate, InstanceSpec } from '@kimo/crd';
import { ANNOTATIONS, slotQueueName, instanceLabels, isSpare, LABELS, readyRevision } from '@kimo/domain';
import { CLEAR_MANAGED_FIELDS, isStaleWriteError } from '@kimo/kube';
import { toTimestamp } from '@kimo/primitives';
import { Clock } from '@kimo/service';
import type { StartRequest } from './start-request';

// An attempt fails when another replica has claimed the spare. This many failures mean that the cache is far behind.
const MAX_ATTEMPTS = 30;

/** Picks a spare from the cache and gives it to its owner with one version-checked patch. The pods keep running. */
@Injectable()
export class SpareClaimer {
  /** Holds cached objects, not names, so a spare can be tried again once the cache has a newer version. */
  private readonly attempted = new WeakSet<ChallengeInstance>();

  constructor(
    private readonly instances: InstanceCache,
    private readonly clock: Clock,
  ) {}

  /** Returns nothing when no spare is free, or when the request cannot use a spare. */
  async claim(
    { flag, requestId }: StartRequest,
    template: ChallengeTemplate,
    spec: InstanceSpec,
    annotations: Record<string, string>,
  ): Promise<ChallengeInstance | undefined> {
    // Pools do not serve shared instances or previews. A spare already has a flag, so it cannot take the platform's.
    if (spec.team === undefined || spec.preview || flag) return undefined;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const spare = this.pickSpare(template);
      if (!spare) return undefined;
      this.attempted.add(spare);
      try {
        return await this.assignToOwner(spare, spec, { ...annotations, [ANNOTATIONS.requestId]: requestId });
      } catch (error) {
        if (isStaleWriteError(error)) continue;
        this.attempted.delete(spare);
        throw error;
      }
    }
    return undefined;
  }

  /** Picks at random, so that replicas seldom pick the same spare. */
  private pickSpare(template: ChallengeTemplate): ChallengeInstance | undefined {
    const revision = readyRevision(template);
    // While an owner is queueing for a slot, a new request must not jump the queue by claiming a spare's slot.
    const isOwnerQueueing = this.instances
      .inQueue(slotQueueName(template.metadata.name))
      .some((instance) => !isSpare(instance));
    if (!revision || isOwnerQueueing) return undefined;
    const free = this.instances.claimable(revision).filter((spare) => !this.attempted.has(spare));
    return free[Math.floor(Math.random() * free.length)];
  }

  private assignToOwner(
    spare: ChallengeInstance,
    spec: InstanceSpec,
    annotations: Record<string, string>,
  ): Promise<ChallengeInstance> {
    const now = toTimestamp(this.clock.now());
    const labels = { ...instanceLabels(spare.metadata.name, spec), [LABELS.spare]: null };
    return this.instances.all.patch(spare, {
      metadata: { labels, annotations: { ...annotations, [ANNOTATIONS.requestedAt]: now }, ...CLEAR_MANAGED_FIELDS },
      spec: { ...spec, claimedAt: now },
    });
  }
}
