import type { Pod } from '@kimo/kube';
import type { TimeLimits } from '../check-instance';
import { type Output, OUTPUT_LIMIT } from './container-output';
import { type Outcome, outcome, solverNotStarted, type Undecided } from './outcome';

// No watch reports new output, so the log of a running solver is read again after this long.
const POLL_MS = 1_000;
// Kubernetes rounds a container's start time down to the second.
const ROUNDING_MS = 1_000;
// How long a kubelet gets to serve the log of a solver whose time is over.
const UNREADABLE_OUTPUT_GRACE_MS = 5_000;
const NORMAL_WAITING_REASONS = ['ContainerCreating', 'PodInitializing'];

/** When the solver's program started, or undefined if it has not. */
export function solverStartedAt({ status }: Pod): number | undefined {
  const { running, terminated } = status?.containerStatuses?.[0]?.state ?? {};
  // A container that the runtime could not start has no start time, or one in 1970.
  return Date.parse((running ?? terminated)?.startedAt ?? '') || undefined;
}

function whyCannotStart({ status = {} }: Pod): string | undefined {
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  for (const { image, state: { waiting, terminated } = {} } of containers) {
    if (waiting?.reason && !NORMAL_WAITING_REASONS.includes(waiting.reason))
      return `${waiting.reason}: ${waiting.message ?? image}`;
    if (terminated?.reason === 'StartError') return terminated.message ?? terminated.reason;
  }
  return status.phase === 'Failed' ? (status.message ?? 'Its pod has failed.') : undefined;
}

/** Judges a check whose solver's program has not started. */
export function judgeUnstartedSolver(pod: Pod, { startMs }: TimeLimits, now: number): Outcome | Undecided {
  const cause = whyCannotStart(pod);
  if (cause) return solverNotStarted(cause);
  const waitUntil = Date.parse(pod.metadata.creationTimestamp) + startMs;
  if (now < waitUntil) return { waitUntil };
  const unmet = pod.status?.conditions?.find(({ status, message }) => status === 'False' && message);
  return solverNotStarted(unmet?.message ?? 'Its pod did not start within the startTimeout.');
}

export interface SolverRun {
  readonly pod: Pod;
  readonly startedAt: number;
  /** Read after the pod's status, so it is complete if the status says that the solver has ended. */
  readonly output: Output | undefined;
  readonly flag: string;
}

/** Why Kubernetes stopped the solver before it could finish, if it did. */
function whyKilled({ status = {} }: Pod): string | undefined {
  if (status.containerStatuses?.[0]?.state?.terminated?.reason === 'OOMKilled')
    return 'It ran out of memory: raise check.resources.limits.memory.';
  const disruption = status.conditions?.find((each) => each.type === 'DisruptionTarget' && each.status === 'True');
  return status.reason === 'Evicted' || disruption ? (status.message ?? disruption?.message ?? '') : undefined;
}

/** Judges a solver that has started. Only the flag in its output counts, and its exit code does not. */
export function judgeSolver(
  { pod, startedAt, output, flag }: SolverRun,
  { solveMs }: TimeLimits,
  now: number,
): Outcome | Undecided {
  if (output?.text.includes(flag)) return outcome('Solved', 'The solver printed the flag.');
  if (output?.isCutOff)
    return outcome('TooMuchOutput', `The solver was stopped after printing ${OUTPUT_LIMIT} without the flag.`);
  const killed = whyKilled(pod);
  if (killed !== undefined) return outcome('SolverKilled', `Kubernetes stopped the solver. ${killed}`);

  const { terminated } = pod.status?.containerStatuses?.[0]?.state ?? {};
  const timeoutAt = startedAt + ROUNDING_MS + solveMs;
  const endsAt = Math.min(timeoutAt, Date.parse(terminated?.finishedAt ?? '') || Infinity);
  if (output && terminated && endsAt < timeoutAt)
    return outcome(
      'FlagNotPrinted',
      `The solver ended with exit code ${terminated.exitCode} without printing the flag.`,
    );
  if (output && now >= timeoutAt)
    return outcome('TimedOut', `The solver was stopped after ${solveMs / 1_000} s without printing the flag.`);
  if (now >= endsAt + UNREADABLE_OUTPUT_GRACE_MS)
    return outcome('OutputUnreadable', "The solver's node does not serve its log.");
  return { waitUntil: now + POLL_MS };
}
