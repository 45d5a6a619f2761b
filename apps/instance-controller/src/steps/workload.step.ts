import { Injectable } from '@nestjs/common';
import { currentCondition } from '@kimo/crd';
import { hasStarted, type ObservedStatus } from '@kimo/domain';
import { isRevisionRecorded } from '../build/workload-inputs';
import { DeploymentsService } from '../children/deployments.service';
import { reportFromPodProblem, reportFromWorkload } from '../observe/observed-workload';
import { explainRestart } from '../observe/restarts';
import { checkStartFailure } from '../observe/start-failure';
import type { WorkloadReport } from '../observe/workload-report';
import { ProxyLagTracker } from '../reachability/proxy-lag-tracker.service';
import { type ReconcileContext, POLL_INTERVAL_MS, type Step, type StepResult, workloadInputsOf } from './step';

// A running fence controller answers in milliseconds, so a wait of this length is worth reporting.
const FENCE_GRACE_MS = 5_000;

/** Creates the Deployments, and reports the state of their pods. The next step runs only when every pod is ready. */
@Injectable()
export class WorkloadStep implements Step {
  constructor(
    private readonly deployments: DeploymentsService,
    private readonly proxyLag: ProxyLagTracker,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const { instance, fence, endpoints, podEndpoints, routing, addresses, flagDigest, newRestart, now } = context;
    const inputs = workloadInputsOf(context);
    const assigned = { endpoints: podEndpoints ?? endpoints, addresses, flagDigest };
    const isFenceApplied = fence !== undefined && currentCondition(fence, 'Applied')?.status === 'True';
    // No pod starts before the status names the revision, so that no pod can run a revision other than the
    // recorded one.
    if (isRevisionRecorded(inputs) && isFenceApplied)
      await this.deployments.apply(inputs, assigned, this.proxyLag.laggingContainers(inputs), now);
    const pods = await this.inspectPods(context);
    const { report, until } = explainRestart(pods.report, instance.status, newRestart, now);
    const lastRestart = newRestart?.record ?? instance.status.lastRestart;
    const observed = { endpoints, podEndpoints, routing, addresses, flagDigest, lastRestart, ...pods.observed };
    const result = { report, observed, requeueAt: until };
    if (report.state === 'Creating' && !isFenceApplied) return { ...result, ...waitForFence(context) };
    return report.state === 'Running' ? result : { ...result, stop: true };
  }

  private async inspectPods(context: ReconcileContext): Promise<{ report: WorkloadReport; observed: ObservedStatus }> {
    const inputs = workloadInputsOf(context);
    const { revision, revisionSpec } = inputs;
    const { spec, status } = context.instance;
    const workload = await this.deployments.replacePodsWithoutFlag(inputs, context.now);
    // Players crash running challenges on purpose, so crashes can fail only a first start.
    const hasRun = status.startedAt !== undefined || hasStarted(status.workload?.state);
    const { failedPod, ignoredCrashes } = checkStartFailure(
      revisionSpec,
      hasRun ? [] : workload.pods,
      status.ignoredCrashes,
    );
    const report: WorkloadReport = failedPod
      ? { ...reportFromPodProblem(failedPod), state: 'Failed' }
      : reportFromWorkload(revisionSpec, workload, status.workload);
    const mainPods = workload.pods.filter(({ container }) => container === revisionSpec.containers[0]?.name);
    const readyPods = mainPods.filter(({ ready }) => ready);
    const [podName] = (readyPods.length > 0 ? readyPods : mainPods).map(({ name }) => name).sort();
    const observed = {
      ignoredCrashes,
      templateRevision: revision,
      revisionResetCount: spec.resetCount,
      // podName is recorded only for a pod that runs or has a problem, so that a new pod alone causes no status write.
      ...((report.detail !== undefined || hasStarted(report.state) || context.newRestart) && { podName }),
    };
    return { report, observed };
  }
}

function waitForFence({ instance: { status }, fence, now }: ReconcileContext): StepResult {
  const isLate = status.workload?.state === 'Creating' && now - Date.parse(status.workload.since) > FENCE_GRACE_MS;
  if (!isLate) return { stop: true, requeueAt: now + POLL_INTERVAL_MS };
  return {
    stop: true,
    report: {
      state: 'Creating',
      reason: 'FenceNotApplied',
      message: 'Its network fence is not in place yet.',
      detail: fence?.status?.message ?? 'Is the fence controller running?',
    },
  };
}
