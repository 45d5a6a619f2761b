import { LABELS } from '@kimo/api';
import type { Pod } from '@kimo/kube';

/** All that is kept of a pod. */
export interface PodState {
  readonly name: string;
  readonly container: string;
  readonly ready: boolean;
  readonly hasAddress?: boolean;
  readonly restarted: boolean;
  /** Kubernetes' own reason and message, when more than time keeps it from starting. */
  readonly trouble?: { readonly reason: string; readonly detail: string };
}

function troubleOf({ status }: Pod): PodState['trouble'] {
  const unplaced = status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (unplaced) return { reason: 'Unschedulable', detail: unplaced.message ?? '' };
  if (status?.phase === 'Failed') return { reason: status.reason ?? 'PodFailed', detail: status.message ?? '' };
  const [container] = status?.containerStatuses ?? [];
  const { waiting, terminated } = container?.state ?? {};
  const ended = terminated ?? (container?.ready ? undefined : container?.lastState?.terminated);
  // One reason for the whole cycle of start, exit and back-off, so that the status holds still.
  if (ended) {
    const reason = ended.reason === 'OOMKilled' ? 'OOMKilled' : 'CrashLoopBackOff';
    // Any other message is what the container wrote to /dev/termination-log, which may be the flag.
    const said = ended.reason === 'StartError' ? (ended.message ?? '') : '';
    return { reason, detail: `It ended with code ${ended.exitCode} (${ended.reason}). ${said}`.trim() };
  }
  if (!waiting?.reason || waiting.reason === 'ContainerCreating') return undefined;
  return {
    reason: waiting.reason === 'ErrImagePull' ? 'ImagePullBackOff' : waiting.reason,
    detail: waiting.message ?? '',
  };
}

export function leanPod(pod: Pod): Pod & { state: PodState } {
  const { annotations, ownerReferences, ...metadata } = pod.metadata;
  const state = {
    name: metadata.name,
    container: metadata.labels?.[LABELS.container] ?? '',
    ready: pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false,
    hasAddress: pod.status?.podIP !== undefined,
    restarted: (pod.status?.containerStatuses?.[0]?.restartCount ?? 0) > 0,
    trouble: troubleOf(pod),
  };
  return { metadata, state };
}
