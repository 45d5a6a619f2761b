import { LABELS, type PodReason, podReason, type Reason } from '@kimo/domain';
import type { Pod } from '@kimo/kube';
import { AUTOSCALER_ANNOTATIONS } from '../build/eviction-settings';
import { hasFenceWaitTimedOut } from '../build/fence-wait';

type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];
type PodCondition = NonNullable<NonNullable<Pod['status']>['conditions']>[number];

/** Why a pod is not ready, when waiting alone does not explain it. */
export interface PodProblem {
  /** Kubernetes' own reason and message. */
  readonly reason: PodReason | Reason;
  readonly detail: string;
  readonly exitCode?: number;
  /** How often the container has ended in this pod. */
  readonly crashes?: number;
  /** Whether the kubelet has started the container again since. */
  readonly isRunningAgain?: boolean;
  /** Set when the problem is in an init container. */
  readonly initContainer?: string;
  /** Whether the kubelet has evicted the pod for passing its ephemeral-storage limit. */
  readonly isOverDiskLimit?: boolean;
}

/** The part of a pod's status that the cache keeps. */
export interface PodState {
  readonly name: string;
  readonly container: string;
  readonly ready: boolean;
  readonly hasAddress?: boolean;
  readonly restarted: boolean;
  /** When the container's previous run ended. */
  readonly crashedAt?: string;
  readonly fenceWaitTimedOut?: boolean;
  readonly problem?: PodProblem;
  /** Since when the pod is not ready. `isStarting` means that it has neither been ready nor crashed yet. */
  readonly unready?: { readonly since: number; readonly isStarting: boolean };
  /** Whether the kubelet has stopped the pod for good, as in an eviction. */
  readonly hasEnded?: boolean;
  readonly isNodeLost?: boolean;
  /** Kubernetes' message on why it deletes the pod, as for a drain or a preemption. */
  readonly disruption?: string;
  readonly hasAutoscalerAnnotations?: boolean;
}

export type CachedPod = Pod & { state?: PodState };

const NORMAL_WAITING_REASONS = ['ContainerCreating', 'PodInitializing'];
// The kubelet's messages for a volume, a container and a pod that use more than their limit.
const DISK_LIMIT_MESSAGE = /EmptyDir volume|ephemeral (local )?storage (usage|limit)/;

function containerProblem({ state = {}, lastState, ready, restartCount = 0 }: ContainerStatus): PodProblem | undefined {
  const { waiting, running, terminated } = state;
  const ended = terminated ?? (ready ? undefined : lastState?.terminated);
  // A crash loop has one reason throughout, so that a restart of the container causes no status write.
  if (ended) {
    // Any other message is what the container wrote to /dev/termination-log, which may be the flag.
    const runtimeMessage = ended.reason === 'StartError' ? (ended.message ?? '') : '';
    return {
      reason: podReason(ended.reason === 'OOMKilled' ? 'OOMKilled' : 'CrashLoopBackOff'),
      detail: `It ended with code ${ended.exitCode} (${ended.reason}). ${runtimeMessage}`.trim(),
      exitCode: ended.exitCode,
      crashes: running ? restartCount : restartCount + 1,
      isRunningAgain: running !== undefined,
    };
  }
  if (!waiting?.reason || NORMAL_WAITING_REASONS.includes(waiting.reason)) return undefined;
  return {
    reason: podReason(waiting.reason === 'ErrImagePull' ? 'ImagePullBackOff' : waiting.reason),
    detail: waiting.message ?? '',
  };
}

function conditionOf({ status }: Pod, type: string, value: 'True' | 'False'): PodCondition | undefined {
  return status?.conditions?.find((condition) => condition.type === type && condition.status === value);
}

const hasEnded = ({ status }: Pod): boolean => status?.phase === 'Failed' || status?.phase === 'Succeeded';

/** The node controller sets Ready alone to False, with no reason. A kubelet would give a reason. */
function isNodeLost(pod: Pod): boolean {
  const notReady = conditionOf(pod, 'Ready', 'False');
  if (notReady && !notReady.reason && conditionOf(pod, 'ContainersReady', 'True')) return true;
  // A pod that was not ready shows the loss only when it is evicted for the node's taint.
  return conditionOf(pod, 'DisruptionTarget', 'True')?.reason === 'DeletionByTaintManager';
}

function unreadyOf(pod: Pod): PodState['unready'] {
  const since = Date.parse(conditionOf(pod, 'Ready', 'False')?.lastTransitionTime ?? '');
  if (!since) return undefined;
  const { started, restartCount, state } = pod.status?.containerStatuses?.[0] ?? {};
  const hasBeenReady = pod.spec?.containers[0]?.startupProbe
    ? started
    : since > Date.parse(state?.running?.startedAt ?? '');
  return { since, isStarting: !hasBeenReady && !restartCount && !state?.terminated };
}

/**
 * An evicted pod whose program exits with 0 on SIGTERM is Succeeded, with no reason. The kubelet sets DisruptionTarget
 * when it stops a pod for the node's sake, so without that condition the pod has passed its own disk limit.
 */
function problemOfEnded(pod: Pod): PodProblem {
  const { phase, reason, message = '' } = pod.status ?? {};
  if (reason) return { reason: podReason(reason), detail: message, isOverDiskLimit: DISK_LIMIT_MESSAGE.test(message) };
  if (phase === 'Failed') return { reason: 'PodFailed', detail: message };
  const disruption = conditionOf(pod, 'DisruptionTarget', 'True');
  return { reason: 'Evicted', detail: disruption?.message ?? "See the pod's Events.", isOverDiskLimit: !disruption };
}

function problemOf(pod: Pod): PodProblem | undefined {
  const { spec, status } = pod;
  const unscheduled = conditionOf(pod, 'PodScheduled', 'False');
  if (unscheduled) return { reason: podReason('Unschedulable'), detail: unscheduled.message ?? '' };
  if (hasEnded(pod)) return problemOfEnded(pod);
  if (isNodeLost(pod)) return { reason: 'NodeLost', detail: `The node ${spec?.nodeName} is not ready.` };
  const unfinished = status?.initContainerStatuses?.find(({ state }) => state?.terminated?.exitCode !== 0);
  const container = unfinished ?? status?.containerStatuses?.[0];
  const problem = container && containerProblem(container);
  return problem && { ...problem, initContainer: unfinished?.name };
}

export function trimPod(pod: Pod): Pod & { state: PodState } {
  const { annotations, ownerReferences, ...metadata } = pod.metadata;
  const state = {
    name: metadata.name,
    container: metadata.labels?.[LABELS.container] ?? '',
    ready: conditionOf(pod, 'Ready', 'True') !== undefined,
    hasAddress: pod.status?.podIP !== undefined,
    restarted: (pod.status?.containerStatuses?.[0]?.restartCount ?? 0) > 0,
    crashedAt: pod.status?.containerStatuses?.[0]?.lastState?.terminated?.finishedAt,
    fenceWaitTimedOut: hasFenceWaitTimedOut(pod) || undefined,
    problem: problemOf(pod),
    unready: unreadyOf(pod),
    hasEnded: hasEnded(pod),
    isNodeLost: isNodeLost(pod),
    disruption: conditionOf(pod, 'DisruptionTarget', 'True')?.message,
    hasAutoscalerAnnotations: Object.keys(AUTOSCALER_ANNOTATIONS).every((key) => annotations?.[key] !== undefined),
  };
  return { metadata, state };
}
