import type { Pod } from '@kimo/kube';
import { NODE_ADDRESS } from './simulated-nodes';

/** While a pod has this annotation with the value `false`, the simulator reports it as not ready. */
export const SIMULATED_READY_ANNOTATION = 'simulated.kimo.io/ready';

/** A pod with this annotation gets its value as its address, such as a loopback address on which a test listens. */
export const SIMULATED_ADDRESS_ANNOTATION = 'simulated.kimo.io/address';

type PodStatus = NonNullable<Pod['status']>;
type Container = NonNullable<Pod['spec']>['containers'][number];
type ContainerStatus = NonNullable<PodStatus['containerStatuses']>[number];

const hasMissingImage = ({ image = '' }: Container): boolean => image.includes('missing');

/**
 * The status that a kubelet would report. For a pod that already has this status, the result equals the pod's status.
 */
export function simulatedStatus(pod: Pod, allocatedAddress: string, now: string): PodStatus {
  const address = pod.metadata.annotations?.[SIMULATED_ADDRESS_ANNOTATION] ?? allocatedAddress;
  const { containers = [], initContainers = [] } = pod.spec ?? {};
  const startTime = pod.status?.startTime ?? now;
  const healthy = pod.metadata.annotations?.[SIMULATED_READY_ANNOTATION] !== 'false';
  const initialized = !initContainers.some(hasMissingImage);
  const running = initialized && !containers.some(hasMissingImage);

  function statusOf(container: Container, init: boolean): ContainerStatus {
    const { name, image = '' } = container;
    const idle = { name, image, imageID: '', restartCount: 0, ready: false, started: false };
    if (hasMissingImage(container) && (init || initialized)) {
      return {
        ...idle,
        state: { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}"` } },
      };
    }
    if (!init && !initialized) return { ...idle, state: { waiting: { reason: 'PodInitializing' } } };
    if (init && container.restartPolicy !== 'Always') {
      const terminated = { exitCode: 0, reason: 'Completed', startedAt: startTime, finishedAt: startTime };
      return { ...idle, ready: true, state: { terminated } };
    }
    return { ...idle, ready: healthy, started: true, state: { running: { startedAt: startTime } } };
  }

  const conditionValues = {
    PodScheduled: true,
    Initialized: initialized,
    ContainersReady: running && healthy,
    Ready: running && healthy,
  };
  const conditions = Object.entries(conditionValues).map(([type, met]) => {
    const status = met ? 'True' : 'False';
    const unchanged = pod.status?.conditions?.find((old) => old.type === type && old.status === status);
    return unchanged ?? { type, status, lastTransitionTime: now, ...(!met && { reason: 'ContainersNotReady' }) };
  });
  // A kubelet keeps the conditions that others set, such as the DisruptionTarget of an eviction.
  const otherConditions = pod.status?.conditions?.filter(({ type }) => !(type in conditionValues)) ?? [];

  return {
    ...pod.status,
    phase: running ? 'Running' : 'Pending',
    startTime,
    hostIP: NODE_ADDRESS,
    podIP: address,
    podIPs: [{ ip: address }],
    conditions: [...conditions, ...otherConditions],
    containerStatuses: containers.map((container) => statusOf(container, false)),
    ...(initContainers.length > 0 && {
      initContainerStatuses: initContainers.map((container) => statusOf(container, true)),
    }),
  };
}
