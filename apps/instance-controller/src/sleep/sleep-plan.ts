import type { InstanceStatus } from '@kimo/crd';
import { hasStarted, type ObservedStatus } from '@kimo/domain';
import { durationMs } from '@kimo/primitives';
import { storedReport, type WorkloadReport } from '../observe/workload-report';

/**
 * How long the pods outlast `asleep: true`. A router may have passed on a connection just before it saw that status,
 * and its renewal must arrive in time to cancel the sleep.
 */
export const SLEEP_GRACE_MS = 2_000;

export interface SleepInputs {
  readonly status: InstanceStatus;
  /** Undefined for an instance that must not sleep. */
  readonly idleTimeout: string | undefined;
  /** When a router last reported a connection, or 0. */
  readonly renewedAt: number;
  /** Since when routers have been able to report: the Lease exists, and the API server has not been away. */
  readonly observedSince: number;
  /** `partial` while the Deployments and pods are being removed. */
  readonly workload: 'whole' | 'partial' | 'gone';
}

export type SleepPlan =
  | { readonly do: 'stayAwake' | 'stayAsleep'; readonly until?: number }
  | { readonly do: 'fallAsleep' | 'removeWorkload' | 'wake' };

const timeOf = (timestamp: string | undefined): number => (timestamp ? Date.parse(timestamp) : 0);

export function planSleep(inputs: SleepInputs, now: number): SleepPlan {
  return inputs.status.asleep ? planWhileAsleep(inputs, now) : planWhileAwake(inputs, now);
}

function planWhileAwake({ status, idleTimeout, renewedAt, observedSince }: SleepInputs, now: number): SleepPlan {
  if (!idleTimeout || status.wakingSince || !hasStarted(status.workload?.state)) return { do: 'stayAwake' };
  const idleSince = Math.max(renewedAt, observedSince, timeOf(status.startedAt), timeOf(status.workload?.since));
  const until = idleSince + durationMs(idleTimeout);
  return now < until ? { do: 'stayAwake', until } : { do: 'fallAsleep' };
}

function planWhileAsleep(
  { status, idleTimeout, renewedAt, observedSince, workload }: SleepInputs,
  now: number,
): SleepPlan {
  // Once the removal has begun it is finished first, or a connection could reach a pod that is about to go.
  if (workload === 'partial') return { do: 'removeWorkload' };
  const asleepSince = timeOf(status.asleepSince);
  // Any renewal that would have kept the instance awake wakes it, even one that was written late.
  if (!idleTimeout || renewedAt + durationMs(idleTimeout) > asleepSince) return { do: 'wake' };
  if (workload === 'gone') return { do: 'stayAsleep' };
  const until = Math.max(asleepSince, observedSince) + SLEEP_GRACE_MS;
  return now < until ? { do: 'stayAsleep', until } : { do: 'removeWorkload' };
}

/** A waking instance keeps its phase until its pods are ready. After the startTimeout it is Unhealthy, never Failed. */
export function reportWhileWaking(
  report: WorkloadReport,
  { wakingSince, workload }: InstanceStatus,
  startTimeout: string,
  now: number,
): { report: WorkloadReport; observed?: ObservedStatus; until?: number } {
  if (!wakingSince || !workload) return { report };
  const until = timeOf(wakingSince) + durationMs(startTimeout);
  return report.state === 'Unhealthy' && now < until
    ? { report: storedReport(workload), until }
    : { report, observed: { wakingSince: undefined } };
}
