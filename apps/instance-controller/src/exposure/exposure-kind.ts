import type { Endpoint, Protocol } from '@kimo/crd';
import type { Exposure } from '@kimo/domain';
import type { ResourceType, Route } from '@kimo/kube';
import type { PublicPorts } from '@kimo/service';
import type { ProbeTarget } from '../reachability/probe-endpoint';

/** How players reach exposed ports: one value of KIMO_EXPOSURE. A port that is not routed gets a NodePort. */
export interface ExposureKind {
  readonly name: Exposure;
  /** The controller refuses to start without these settings. */
  readonly requiredSettings: readonly string[];
  /** Only these kinds of route are watched, because the CRDs of other kinds may not be installed. */
  readonly routeKinds: readonly RouteKind[];
  /** Where and how to check that a routed endpoint answers, if that needs a check. `path` is the HTTP path to request. */
  routedProbeTarget(endpoint: Endpoint, path: string, routing: RoutingSettings): ProbeTarget | undefined;
}

/** A Kubernetes resource that routes the ports of one protocol. Each routed port gets an object of its own. */
export interface RouteKind {
  readonly protocol: Protocol;
  readonly resource: ResourceType<Route>;
  /**
   * Set for a kind that a cluster may lack: the API versions that KIMO can write, best first. Without this, the
   * controller is not ready until the cluster serves `resource`.
   */
  readonly optionalVersions?: readonly string[];
  buildSpec(backend: RouteBackend, routing: RoutingSettings): object;
}

/** A public host name, and the Service port that the name leads to. */
export interface RouteBackend {
  readonly host: string;
  readonly service: string;
  readonly port: number;
}

/** How the operator routes host names to the cluster. */
export interface RoutingSettings {
  readonly exposure: ExposureKind;
  readonly domain?: string;
  readonly https: boolean;
  readonly ports: PublicPorts;
  /** The host of the router's TCP port. The default is a name under the domain. */
  readonly tcpHost?: string;
  readonly tlsSecret?: string;
  readonly ingressClass?: string;
  readonly ingressAddress?: string;
  readonly gateway?: { readonly namespace: string; readonly name: string };
  /** The Gateway's listener for each protocol's routes. Without one, a route attaches to every listener that fits. */
  readonly listeners?: Readonly<Partial<Record<'http' | 'tls', string>>>;
  /** The request timeout of each HTTPRoute. Without one, the Gateway's own applies. */
  readonly routeTimeout?: string;
}
