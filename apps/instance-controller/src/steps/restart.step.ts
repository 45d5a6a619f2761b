import { Injectable } from '@nestjs/common';
import { TemplateCache } from '@kimo/caches';
import { earliest } from '@kimo/controller';
import { hasReason, instanceModeOf } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { isOfLatestReset } from '../build/workload-inputs';
import { ChildCaches, childrenOf } from '../children/child-caches';
import { awaitAll } from '../children/sync-children';
import { livePodsOf } from '../observe/observed-workload';
import { findNewCrash, type Restart, restartOf, type RestartTimers, SHARED_RESTART_AFTER } from '../observe/restarts';
import { type ReconcileContext, type Step, type StepResult, workloadInputsOf } from './step';

/**
 * Deletes pods that were evicted or have outlasted their restartAfter, which their Deployments replace. A pod is the
 * only evidence of the cause, so one reconcile records the cause and the next deletes the pod.
 */
@Injectable()
export class RestartStep implements Step {
  constructor(
    private readonly children: ChildCaches,
    private readonly templateCache: TemplateCache,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const { instance, now } = context;
    const policy = this.policyOf(context);
    const pods = childrenOf(this.children.pods, instance).filter((pod) => isOfLatestReset(pod, instance));
    const restarts = pods.flatMap((pod) => restartOf(pod, policy, now) ?? []);
    const due = restarts.filter(({ dueAt }) => dueAt <= now);
    const requeueAt = earliest(...restarts.map(({ dueAt }) => (dueAt > now ? dueAt : undefined)));
    const [first] = due;
    if (!first) return { requeueAt, newRestart: findNewCrash(livePodsOf(instance, pods), instance.status) };
    const { lastRestart } = instance.status;
    if (hasReason(lastRestart, 'Crashed') || !due.some(({ pod }) => pod.metadata.name === lastRestart?.podName))
      return { requeueAt, newRestart: toNewRestart(first, now) };
    const undeleted = due.filter(({ pod }) => !pod.metadata.deletionTimestamp);
    await awaitAll(undeleted.map(({ pod }) => this.children.pods.delete(pod)));
    return { requeueAt };
  }

  private policyOf(context: ReconcileContext): RestartTimers {
    const { spec, status } = context.instance;
    const template = this.templateCache.templates.get(spec.templateRef);
    return {
      revisionSpec: workloadInputsOf(context).revisionSpec,
      // No revision stores this default, because a revision's name is a digest of its data.
      defaultRestartAfter: template && instanceModeOf(template.spec) === 'shared' ? SHARED_RESTART_AFTER : undefined,
      unhealthySince:
        status.workload?.state === 'Unhealthy' && !status.wakingSince ? Date.parse(status.workload.since) : undefined,
    };
  }
}

function toNewRestart({ pod, reason, message, detail }: Restart, now: number): StepResult['newRestart'] {
  const podName = pod.metadata.name;
  return { record: { at: toTimestamp(now), reason, message, podName }, detail: detail && `${podName}: ${detail}` };
}
