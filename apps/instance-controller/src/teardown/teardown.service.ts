import { Injectable } from '@nestjs/common';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { earliest, type RequeueAt } from '@kimo/controller';
import { type ChallengeInstance, withCondition } from '@kimo/crd';
import { FINALIZER, hasReleasedSlot, holdsSlot, LABELS, RELEASED_CONDITION } from '@kimo/domain';
import { Outbox } from '@kimo/outbox';
import { Clock } from '@kimo/service';
import { ChildCaches, childrenOf, undeletedChildrenOf } from '../children/child-caches';
import { DeploymentsService } from '../children/deployments.service';
import { collectorOverdueAt, StuckDeletions } from '../children/stuck-deletions.service';
import { awaitAll } from '../children/sync-children';
import { LogTailReconciler } from '../logs/log-tail.reconciler';
import { hasUnpublishedEvents } from './unpublished-events-check';
import { isStuck } from '../observe/stuck-pods';
import { ChildCleanupReconciler } from './child-cleanup.reconciler';

const WORKLOAD_RECHECK_MS = 250;
const FOREGROUND_FINALIZER = 'foregroundDeletion';

/**
 * Deletes the children of an instance that has ended once its logs are read, frees its slot, and removes its
 * finalizer. Only the finalizer waits for the event log, so the pods are deleted even while NATS is down.
 */
@Injectable()
export class TeardownService {
  constructor(
    private readonly instances: InstanceCache,
    private readonly templateCache: TemplateCache,
    private readonly children: ChildCaches,
    private readonly deployments: DeploymentsService,
    private readonly stuckDeletions: StuckDeletions,
    private readonly childCleanup: ChildCleanupReconciler,
    private readonly logTails: LogTailReconciler,
    private readonly outbox: Outbox,
    private readonly clock: Clock,
  ) {}

  async run(instance: ChallengeInstance): Promise<RequeueAt> {
    const heldUntil = this.logTails.holdPodsUntil(instance);
    if (heldUntil !== undefined) return heldUntil;
    const { metadata, spec } = instance;
    const template = this.templateCache.templates.get(spec.templateRef);
    const hasSlot = !hasReleasedSlot(instance) && holdsSlot(template, instance);
    const { deployments, pods, owned } = this.children;
    if (hasSlot) await this.deployments.deleteWithPods(instance);
    else await awaitAll(undeletedChildrenOf(deployments, instance).map((each) => deployments.delete(each)));
    const areChildrenDeleted = owned.every((cache) => undeletedChildrenOf(cache, instance).length === 0);
    if (!areChildrenDeleted) this.childCleanup.enqueue(metadata.name);

    const now = this.clock.now();
    const nextStuckAt = await this.stuckDeletions.finish(instance, now);
    const hasPods = childrenOf(pods, instance).some((pod) => !isStuck(pod, now, pods.uninterruptedSince));
    if (hasPods || childrenOf(deployments, instance).length > 0) return nextStuckAt;
    if (hasSlot && (await this.apiServerHasWorkload(instance, now))) return this.clock.now() + WORKLOAD_RECHECK_MS;

    const { finalizers = [] } = metadata;
    const removable = now < collectorOverdueAt(instance) ? [FINALIZER] : [FINALIZER, FOREGROUND_FINALIZER];
    const otherFinalizers = finalizers.filter((name) => !removable.includes(name));
    const mayFinalize =
      metadata.deletionTimestamp !== undefined && areChildrenDeleted && !hasUnpublishedEvents(this.outbox, instance);
    // An instance that disappears frees its slot too, which saves the status write.
    const willDisappear = mayFinalize && otherFinalizers.length === 0;
    if (hasSlot && !willDisappear) await this.releaseSlot(instance);
    else if (mayFinalize && otherFinalizers.length < finalizers.length)
      await this.instances.all.patch(instance, { metadata: { finalizers: otherFinalizers } });
    return otherFinalizers.includes(FOREGROUND_FINALIZER) ? earliest(collectorOverdueAt(instance)) : undefined;
  }

  /** A stale cache could free the slot while pods still run, and so let the template exceed its maxInstances. */
  private async apiServerHasWorkload({ metadata }: ChallengeInstance, now: number): Promise<boolean> {
    const selector = { labelSelector: `${LABELS.instanceUid}=${metadata.uid}`, metadataOnly: true };
    const { deployments, pods } = this.children;
    if ((await deployments.api.list(selector)).length > 0) return true;
    // The list has no statuses, so only the cache knows that a pod's node is lost.
    return (await pods.api.list(selector)).some(
      (pod) => !isStuck(pods.get(pod.metadata.name) ?? pod, now, pods.uninterruptedSince),
    );
  }

  private async releaseSlot(instance: ChallengeInstance): Promise<void> {
    const { metadata, status } = instance;
    const released = { type: RELEASED_CONDITION, isTrue: true, reason: 'PodsGone' };
    const conditions = withCondition(status?.conditions, released, metadata.generation, this.clock.now());
    await this.instances.all.replaceStatus({ ...instance, status: { ...status, conditions } });
  }
}
