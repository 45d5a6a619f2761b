import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import type { ChallengeInstance } from '@kimo/crd';
import { isLiveInstance, isSpare, type RevisionSpec } from '@kimo/domain';
import { ChildCaches, childrenOf } from '../children/child-caches';
import { DeploymentsService } from '../children/deployments.service';
import { livePodsOf } from '../observe/observed-workload';
import { exceedsQuota } from '../observe/quota-usage';
import { RevisionCache } from './revision-cache';

/** Whether the instance has had room for its pods, and is waking, is being reset or may be about to lose a pod. */
export function mayReplacePods(instance: ChallengeInstance): boolean {
  const { spec, status: { templateRevision, revisionResetCount, workload, asleep, wakingSince } = {} } = instance;
  if (!isLiveInstance(instance) || isSpare(instance) || !templateRevision || workload?.state === 'Pending')
    return false;
  if (spec.resetCount !== revisionResetCount || wakingSince) return true;
  if (workload?.state === 'Unhealthy') return !asleep;
  return workload?.state === 'Creating' && spec.resetCount !== undefined;
}

/**
 * Between an old pod and its replacement, a ResourceQuota shows the pod's room as free. Kubernetes cannot reserve that
 * room, so new instances count it as used.
 */
@Injectable()
export class QuotaReservations {
  private readonly replacing = new Map<string, ChallengeInstance>();

  constructor(
    instances: InstanceCache,
    private readonly revisions: RevisionCache,
    private readonly children: ChildCaches,
    private readonly deployments: DeploymentsService,
  ) {
    instances.all.onChange((instance, { deleted }) => {
      if (!deleted && mayReplacePods(instance)) this.replacing.set(instance.metadata.name, instance);
      else this.replacing.delete(instance.metadata.name);
    });
  }

  /** The instances for which quota is reserved while their pods are being replaced. */
  get holders(): ReadonlyMap<string, ChallengeInstance> {
    return this.replacing;
  }

  /** Whether a new instance of this revision could fit only by taking room that is reserved. */
  leaveNoRoomFor(revisionSpec: RevisionSpec): boolean {
    const quotas = this.deployments.quotas.list();
    const reserved = quotas.length > 0 ? [...this.replacing.values()].flatMap((each) => this.reservedBy(each)) : [];
    return reserved.length > 0 && quotas.some((quota) => exceedsQuota(quota, [revisionSpec, ...reserved]));
  }

  /** The containers that lack pods, each with the number that it lacks. */
  private reservedBy(instance: ChallengeInstance): Pick<RevisionSpec, 'containers'>[] {
    const pods = livePodsOf(instance, childrenOf(this.children.pods, instance));
    const containers = (this.revisions.all.get(instance.status?.templateRevision ?? '')?.data.containers ?? [])
      .map((each) => ({ ...each, replicas: each.replicas - pods.filter((pod) => pod.container === each.name).length }))
      .filter(({ replicas }) => replicas > 0);
    return containers.length > 0 ? [{ containers }] : [];
  }
}
