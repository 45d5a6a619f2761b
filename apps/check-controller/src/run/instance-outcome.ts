import type { ChallengeInstance } from '@kimo/crd';
import { type Reason, requestedAt } from '@kimo/domain';
import type { TimeLimits } from '../check-instance';
import { type Outcome, outcome, type Undecided } from './outcome';

/** Failures that come from the cluster, and say nothing about the challenge. */
const CLUSTER_REASONS: readonly string[] = [
  ...(['QueueTimeout', 'TooLarge', 'Refused', 'PodRefused', 'FenceNotApplied', 'NodeLost'] satisfies Reason[]),
  'Unschedulable',
];

// The instance controller fails an instance at its startTimeout, with a better message than this file can give.
const START_MARGIN_MS = 30_000;

/** Judges a check whose instance has not started. */
export function judgeUnstartedInstance(
  instance: ChallengeInstance,
  { startMs }: TimeLimits,
  now: number,
): Outcome | Undecided {
  const { failure, message } = instance.status ?? {};
  if (failure) {
    const reason = CLUSTER_REASONS.includes(failure.reason) ? 'InstanceNotStarted' : 'InstanceFailed';
    return outcome(reason, `The challenge did not start (${failure.reason}). ${failure.message}`);
  }
  const waitUntil = requestedAt(instance) + startMs + START_MARGIN_MS;
  if (now < waitUntil) return { waitUntil };
  return outcome(
    'InstanceNotStarted',
    `The challenge did not start. ${message ?? 'Is the instance controller running?'}`,
  );
}
