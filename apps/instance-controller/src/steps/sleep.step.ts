import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import { hasStarted, isSpare, type ObservedStatus } from '@kimo/domain';
import { KubeError, type Lease } from '@kimo/kube';
import { toTimestamp } from '@kimo/primitives';
import { ChildCaches, childrenOf, undeletedChildrenOf } from '../children/child-caches';
import { DeploymentsService } from '../children/deployments.service';
import { isStuck } from '../observe/stuck-pods';
import { storedReport } from '../observe/workload-report';
import { ActivityLeases } from '../sleep/activity-leases.service';
import { planSleep, type SleepInputs, type SleepPlan } from '../sleep/sleep-plan';
import { type ReconcileContext, type Step, type StepResult, workloadInputsOf } from './step';

const LEASE_RETRY_MS = 30_000;

/**
 * Removes the Deployments of an instance that has had no connection for its idleTimeout, and holds back the later steps
 * until a router reports a connection. The WorkloadStep then creates the Deployments again.
 */
@Injectable()
export class SleepStep implements Step {
  constructor(
    private readonly leases: ActivityLeases,
    private readonly instances: InstanceCache,
    private readonly children: ChildCaches,
    private readonly deployments: DeploymentsService,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const { instance, routing, endpoints, podEndpoints, addresses, flagDigest, now } = context;
    const { workload, asleep } = instance.status;
    const maySleep = routing?.idleTimeout !== undefined && !isSpare(instance) && hasStarted(workload?.state);
    if (!workload || !(maySleep || asleep)) return {};
    const lease = maySleep ? await this.leases.getOrCreate(instance) : undefined;
    if (!lease && !asleep) return { requeueAt: now + LEASE_RETRY_MS };

    const plan = await this.confirmedPlan(context, lease);
    const stopWith = (sleep: ObservedStatus): StepResult => ({
      stop: true,
      report: storedReport(workload),
      observed: { endpoints, podEndpoints, routing, addresses, flagDigest, ...sleep },
    });
    switch (plan.do) {
      case 'stayAwake':
        return { requeueAt: plan.until };
      case 'fallAsleep':
        return stopWith({ asleep: true, asleepSince: toTimestamp(now), podName: undefined });
      case 'stayAsleep':
        return { ...stopWith({}), requeueAt: plan.until };
      case 'removeWorkload':
        await this.removeWorkload(context);
        return stopWith({});
      case 'wake':
        return stopWith({ asleep: undefined, asleepSince: undefined, wakingSince: toTimestamp(now) });
    }
  }

  /** The cache may lack a renewal, so only the API server may say that there was none. */
  private async confirmedPlan(context: ReconcileContext, lease: Lease | undefined): Promise<SleepPlan> {
    const inputs = this.sleepInputsOf(context, lease);
    const plan = planSleep(inputs, context.now);
    const beginsSleep = plan.do === 'fallAsleep' || (plan.do === 'removeWorkload' && inputs.workload === 'whole');
    if (!beginsSleep || !lease) return plan;
    return planSleep(this.sleepInputsOf(context, await this.leases.all.fetch(lease.metadata.name)), context.now);
  }

  /** Without a Lease no router could wake the instance, so it has no idleTimeout. */
  private sleepInputsOf(context: ReconcileContext, lease: Lease | undefined): SleepInputs {
    const createdAt = lease ? Date.parse(lease.metadata.creationTimestamp) : 0;
    return {
      status: context.instance.status,
      idleTimeout: lease && context.routing?.idleTimeout,
      renewedAt: Date.parse(lease?.spec?.renewTime ?? '') || 0,
      observedSince: Math.max(createdAt, this.leases.all.uninterruptedSince),
      workload: this.workloadOf(context),
    };
  }

  private workloadOf(context: ReconcileContext): SleepInputs['workload'] {
    const { instance, now } = context;
    const { deployments, pods } = this.children;
    const { containers } = workloadInputsOf(context).revisionSpec;
    if (undeletedChildrenOf(deployments, instance).length >= containers.length) return 'whole';
    const hasPods = childrenOf(pods, instance).some((pod) => !isStuck(pod, now, pods.uninterruptedSince));
    return hasPods || childrenOf(deployments, instance).length > 0 ? 'partial' : 'gone';
  }

  private async removeWorkload({ instance }: ReconcileContext): Promise<void> {
    if (undeletedChildrenOf(this.children.deployments, instance).length === 0) return;
    // The instance may have been woken by another replica, or reset, since the cache last saw it.
    const fresh = await this.instances.all.fetch(instance.metadata.name);
    if (fresh?.metadata.resourceVersion !== instance.metadata.resourceVersion)
      throw new KubeError(409, 'Conflict', 'the instance has changed');
    await this.deployments.deleteWithPods(instance);
  }
}
