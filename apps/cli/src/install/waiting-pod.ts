import type { Pod } from '@kimo/kube';

/** Why a pod is not running, in Kubernetes' words, or undefined if its status gives no cause. */
export function describeWaitingPod({ status }: Pod): string | undefined {
  const { state, lastState } = status?.containerStatuses?.[0] ?? {};
  const unscheduled = status?.conditions?.find(
    ({ type, status: value }) => type === 'PodScheduled' && value === 'False',
  );
  // A service that refuses a setting says why in its termination message.
  const { message, reason } = lastState?.terminated ?? state?.waiting ?? unscheduled ?? {};
  return (message ?? reason)?.trim().replace(/\.$/, '');
}
