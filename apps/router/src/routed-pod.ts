import type { KubeObject } from '@kimo/crd';
import { LABELS } from '@kimo/domain';
import type { Pod } from '@kimo/kube';

/** What the router keeps of an instance's pod. */
export interface RoutedPod extends KubeObject {
  readonly instanceUid?: string;
  readonly container?: string;
  readonly reset: number;
  /** Whether the pod is being deleted or has ended. Its address may already belong to another pod. */
  readonly isEnding: boolean;
  readonly address?: string;
  readonly isReady: boolean;
  /** Whether the pod's container has yet to pass its first startup probe. */
  readonly isStarting: boolean;
  /** The port of a readiness probe that only connects. On this port, an accepted connection proves readiness. */
  readonly tcpProbePort?: number;
}

export function toRoutedPod({ metadata, spec, status }: Pod): RoutedPod {
  const { name, uid, resourceVersion, creationTimestamp, deletionTimestamp, labels = {} } = metadata;
  const isReady = status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
  const [container] = status?.containerStatuses ?? [];
  const probePort = spec?.containers[0]?.readinessProbe?.tcpSocket?.port;
  return {
    metadata: { name, uid, resourceVersion, creationTimestamp },
    instanceUid: labels[LABELS.instanceUid],
    container: labels[LABELS.container],
    reset: Number(labels[LABELS.reset] ?? 0),
    isEnding: deletionTimestamp !== undefined || status?.phase === 'Failed' || status?.phase === 'Succeeded',
    address: status?.podIP,
    isReady,
    isStarting: !isReady && !container?.started && !container?.restartCount,
    tcpProbePort: typeof probePort === 'number' ? probePort : undefined,
  };
}
