import type { ChallengeInstance } from '@kimo/crd';
import { type Exposure, hasFixedAddresses, isCheckInstance, isRouted, type ResolvedPort } from '@kimo/domain';
import type { WorkloadInputs } from './workload-inputs';

/** How a port is reached. The instance of a check is `internal`: it has no public address, and only its solver connects. */
export type PortAccess = 'nodePort' | 'routed' | 'internal';

export interface ExposedPort extends ResolvedPort {
  /** The name of the container that listens. */
  readonly container: string;
  readonly access: PortAccess;
}

function accessOf(instance: ChallengeInstance, port: ResolvedPort, exposure: Exposure): PortAccess {
  if (isCheckInstance(instance)) return 'internal';
  return isRouted(port, exposure, hasFixedAddresses(instance)) ? 'routed' : 'nodePort';
}

/** The ports with `expose: true`, in the template's order. */
export function exposedPortsOf({ instance, revisionSpec }: WorkloadInputs, exposure: Exposure): ExposedPort[] {
  return revisionSpec.containers.flatMap(({ name: container, ports }) =>
    ports
      .filter(({ expose }) => expose)
      .map((port) => ({ ...port, container, access: accessOf(instance, port, exposure) })),
  );
}
