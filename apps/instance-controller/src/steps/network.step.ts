import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import PQueue from 'p-queue';
import type { Endpoint } from '@kimo/crd';
import type { Service } from '@kimo/kube';
import { isSameJson } from '@kimo/primitives';
import { buildEndpoints } from '../build/endpoints';
import { buildRoutingStatus } from '../build/routing-status';
import { buildServices, clusterIpOf, isSameService, serviceName } from '../build/services';
import { isRevisionRecorded, type WorkloadInputs } from '../build/workload-inputs';
import { ChildCaches } from '../children/child-caches';
import { PublicHostResolver } from '../children/public-host-resolver.service';
import { createOrFetch, syncChildren } from '../children/sync-children';
import { InstanceControllerConfig } from '../instance-controller.config';
import { isAddressTakenError } from '../observe/workload-report';
import { type ReconcileContext, type Step, type StepResult, workloadInputsOf } from './step';

/**
 * The API server allocates NodePorts one at a time, and goes on with a request that its caller has given up. A long
 * queue there makes every request miss its deadline, and the retries keep that queue long. So requests queue here.
 */
export const MAX_CONCURRENT_SERVICE_CREATES = 2;

/** The API server announces a Service's deletion first, and frees the Service's addresses a moment later. */
const ADDRESS_RETRY_DELAYS_MS = [100, 400, 1_500];

/** Creates the Services, and works out the instance's addresses from them. The pods are given these addresses. */
@Injectable()
export class NetworkStep implements Step {
  private readonly serviceCreates = new PQueue({ concurrency: MAX_CONCURRENT_SERVICE_CREATES });

  constructor(
    private readonly children: ChildCaches,
    private readonly publicHost: PublicHostResolver,
    private readonly config: InstanceControllerConfig,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const inputs = workloadInputsOf(context);
    const services = await this.syncKeepingAddresses(inputs);
    const recorded = inputs.instance.status?.endpoints;
    const endpoints = this.endpointsOf(inputs, services, (name) =>
      this.publicHost.resolve(recorded?.find((each) => each.name === name)?.host),
    );
    const podEndpoints = this.podEndpointsOf(inputs, services, endpoints);
    const routing = buildRoutingStatus(inputs, this.config.routing.exposure.name, services);
    return { endpoints, podEndpoints, routing, addresses: peerAddressesOf(inputs, services) };
  }

  private async syncKeepingAddresses(inputs: WorkloadInputs): Promise<Service[]> {
    const delays = inputs.instance.status?.endpoints ? [...ADDRESS_RETRY_DELAYS_MS] : [];
    for (;;) {
      try {
        return await this.syncServices(inputs, true);
      } catch (error) {
        if (!isAddressTakenError(error)) throw error;
        // Another Service took the old address while this Service was gone. A new address is better than none.
        if (delays.length === 0) return this.syncServices(inputs, false);
        await delay(delays.shift());
      }
    }
  }

  private syncServices(inputs: WorkloadInputs, keepAddresses: boolean): Promise<Service[]> {
    const { services } = this.children;
    const drafts = buildServices(inputs, this.config.routing.exposure, keepAddresses);
    return syncChildren(services, inputs.instance, drafts, isSameService, (draft) =>
      this.serviceCreates.add(() => createOrFetch(services, draft)),
    );
  }

  /** `hostOf` gives the host of a NodePort. */
  private endpointsOf(
    inputs: WorkloadInputs,
    services: readonly Service[],
    hostOf: (portName: string, nodePort: number) => string,
  ): Endpoint[] {
    const nodePorts = services.flatMap(({ spec }) => (spec?.type === 'NodePort' ? (spec.ports ?? []) : []));
    return buildEndpoints(inputs, this.config.routing, ({ name, container, containerPort, access }) => {
      if (access === 'internal')
        return {
          host: clusterIpOf(services, serviceName(inputs.instance, 'routed', container)) ?? '',
          port: containerPort,
        };
      const port = nodePorts.find((each) => each.name === name)?.nodePort ?? 0;
      return { host: hostOf(name, port), port };
    });
  }

  /**
   * The endpoints with the node's address that the pods were given, if the instance has moved to another since. The
   * loss of one node must not replace the pods on other nodes, so the pods keep that address until a reset.
   */
  private podEndpointsOf(
    inputs: WorkloadInputs,
    services: readonly Service[],
    endpoints: readonly Endpoint[],
  ): Endpoint[] | undefined {
    if (this.config.publicHost || !isRevisionRecorded(inputs)) return undefined;
    const { status } = inputs.instance;
    const candidates = [...(status?.podEndpoints ?? status?.endpoints ?? []), ...endpoints];
    const kept = this.endpointsOf(
      inputs,
      services,
      (name, port) => candidates.find((each) => each.name === name && each.port === port)?.host ?? '',
    );
    return isSameJson(kept, endpoints) ? undefined : kept;
  }
}

/** The cluster IP by which the instance's other containers reach each container. */
function peerAddressesOf(
  { instance, revisionSpec: { containers } }: WorkloadInputs,
  services: readonly Service[],
): Record<string, string> | undefined {
  if (containers.length === 1) return undefined;
  const addresses = containers.flatMap(({ name }) => {
    const address = clusterIpOf(services, serviceName(instance, 'peers', name));
    return address ? [[name, address] as const] : [];
  });
  return Object.fromEntries(addresses);
}
