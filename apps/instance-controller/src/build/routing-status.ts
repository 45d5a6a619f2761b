import type { RoutingStatus } from '@kimo/crd';
import { captureBytesOf, type Exposure } from '@kimo/domain';
import type { Service } from '@kimo/kube';
import { exposedPortsOf } from './exposed-ports';
import { clusterIpOf, serviceName } from './services';
import type { WorkloadInputs } from './workload-inputs';

/** What the router needs to know of an instance, so that it reads no template, revision or Service. */
export function buildRoutingStatus(
  inputs: WorkloadInputs,
  exposure: Exposure,
  services: readonly Service[],
): RoutingStatus | undefined {
  const { instance, revisionSpec } = inputs;
  const routed = exposedPortsOf(inputs, exposure).filter(({ access }) => access === 'routed');
  if (exposure !== 'router' || routed.length === 0) return undefined;
  return {
    ports: routed.map(({ name, container, containerPort }) => ({
      name,
      container,
      containerPort,
      serviceAddress: clusterIpOf(services, serviceName(instance, 'routed', container)) ?? '',
    })),
    startTimeout: revisionSpec.startTimeout,
    idleTimeout: revisionSpec.idleTimeout,
    captureBytes: captureBytesOf(revisionSpec),
  };
}
