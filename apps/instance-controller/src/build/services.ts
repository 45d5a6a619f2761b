import type { ChallengeInstance, NewObject } from '@kimo/crd';
import {
  childName,
  hasFixedAddresses,
  LABELS,
  type ResolvedContainer,
  type ResolvedPort,
  transportOf,
} from '@kimo/domain';
import type { Service } from '@kimo/kube';
import { isSameJson } from '@kimo/primitives';
import type { ExposureKind } from '../exposure/exposure-kind';
import { exposedPortsOf } from './exposed-ports';
import { buildChildMetadata, podSelector, type WorkloadInputs } from './workload-inputs';

/**
 * A NodePort Service publishes every port that it lists, so each audience has its own Service: players, the router or
 * ingress controller, and the instance's other containers.
 */
type ServiceAudience = 'public' | 'routed' | 'peers';

export function serviceName(instance: ChallengeInstance, audience: ServiceAudience, container: string): string {
  return childName(instance, `${audience}-${container}`);
}

/** The cluster IP address of one of the instance's Services. */
export function clusterIpOf(services: readonly Service[], name: string): string | undefined {
  return services.find(({ metadata }) => metadata.name === name)?.spec?.clusterIP;
}

function buildService(
  { instance }: WorkloadInputs,
  container: ResolvedContainer,
  audience: ServiceAudience,
  ports: readonly ResolvedPort[],
  keepAddresses: boolean,
): NewObject<Service> {
  const { endpoints, addresses } = (keepAddresses && instance.status) || {};
  const nodePortOf = (port: ResolvedPort): number | undefined =>
    (hasFixedAddresses(instance) ? port.nodePort : undefined) ??
    endpoints?.find(({ name, protocol, ticket }) => name === port.name && protocol === port.protocol && !ticket)?.port;
  return {
    metadata: buildChildMetadata(instance, `${audience}-${container.name}`),
    spec: {
      type: audience === 'public' ? 'NodePort' : 'ClusterIP',
      // EKS's VPC CNI lets a pod use a Service only if the Service's selector has the label that the fence selects.
      selector: { ...podSelector(instance, container.name), [LABELS.instance]: instance.metadata.name },
      // Containers that need each other to become ready must reach each other before they are.
      ...(audience === 'peers' && { publishNotReadyAddresses: true, clusterIP: addresses?.[container.name] }),
      ports: ports.map((port) => ({
        name: port.name,
        port: port.containerPort,
        targetPort: port.containerPort,
        protocol: transportOf(port).toUpperCase(),
        nodePort: audience === 'public' ? nodePortOf(port) : undefined,
      })),
    },
  };
}

/** With `keepAddresses`, the Services ask for the addresses that the status shows. */
export function buildServices(
  inputs: WorkloadInputs,
  exposure: ExposureKind,
  keepAddresses: boolean,
): NewObject<Service>[] {
  const { containers } = inputs.revisionSpec;
  return containers.flatMap((container) => {
    const exposed = exposedPortsOf(inputs, exposure.name).filter((port) => port.container === container.name);
    const audiences: [ServiceAudience, ResolvedPort[]][] = [
      ['public', exposed.filter(({ access }) => access === 'nodePort')],
      ['routed', exposed.filter(({ access }) => access !== 'nodePort')],
      ['peers', containers.length > 1 ? container.ports : []],
    ];
    return audiences.flatMap(([audience, ports]) =>
      ports.length > 0 ? [buildService(inputs, container, audience, ports, keepAddresses)] : [],
    );
  });
}

/** The fields that decide who reaches what. */
export function comparableServiceSpec({ spec = {} }: Pick<Service, 'spec'>): NonNullable<Service['spec']> {
  const { type, selector, clusterIP, ports, externalIPs, publishNotReadyAddresses, externalTrafficPolicy } = spec;
  return {
    ...{ type, selector, clusterIP, ports, externalIPs, publishNotReadyAddresses },
    externalTrafficPolicy: externalTrafficPolicy === 'Cluster' ? undefined : externalTrafficPolicy,
  };
}

/**
 * An address that the draft leaves open matches any stored address. A selector may lack the instance's name, as in the
 * Services of earlier releases: it selects the same pods, and to replace the Service would cut players off.
 */
export function isSameService(stored: Service, { spec = {} }: NewObject<Service>): boolean {
  const selector = { [LABELS.instance]: spec.selector?.[LABELS.instance], ...stored.spec?.selector };
  return isSameJson(
    { ...comparableServiceSpec(stored), selector },
    {
      ...spec,
      clusterIP: spec.clusterIP ?? stored.spec?.clusterIP,
      ports: spec.ports?.map((port, at) => ({
        ...port,
        nodePort: port.nodePort ?? stored.spec?.ports?.[at]?.nodePort,
      })),
    },
  );
}
