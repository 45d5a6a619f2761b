import type { RoutedPod } from '../routed-pod';
import type { Route } from '../routes';

export type AddressedPod = RoutedPod & { readonly address: string };

/** A pod that may take a new connection, or undefined if the connection has to wait. `pods` are the instance's own. */
export function choosePod(
  { instance, container, port }: Route,
  pods: readonly RoutedPod[],
  random: number,
): AddressedPod | undefined {
  const { isUnhealthy } = instance.status;
  const current = pods.filter(({ isEnding, reset }) => !isEnding && reset >= (instance.spec.resetCount ?? 0));
  // A site that answers before its database does would show the player an error.
  if (!isUnhealthy && current.some((pod) => pod.isStarting && pod.container !== container)) return undefined;
  const addressed = current.filter((pod): pod is AddressedPod => pod.container === container && !!pod.address);
  const ready = addressed.filter(({ isReady }) => isReady);
  // The kubelet probes only once a second. And a player may be able to repair what makes an instance unhealthy.
  const candidates =
    ready.length > 0 ? ready : addressed.filter((pod) => isUnhealthy || pod.tcpProbePort === port.containerPort);
  return candidates[Math.floor(random * candidates.length)];
}
