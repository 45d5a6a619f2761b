import { isIP } from 'node:net';
import { portName } from '@kimo/crd';
import { CIDR_HINT, isCidr } from '@kimo/domain';
import { dnsLabel, port } from '@kimo/schema';
import {
  ConfigSection,
  type EnvReader,
  exposureSetting,
  ingressAddressSetting,
  publicPortsSetting,
} from '@kimo/service';

// The names that the Helm charts of ingress-nginx and Traefik give their pods' ports.
const DEFAULT_PORT_NAMES = ['http', 'https', 'web', 'websecure'];

const isPodPort = (text: string): boolean => port.accepts(Number(text)) || portName.accepts(text);

export const isIpv6 = (addressOrCidr: string): boolean => addressOrCidr.includes(':');

/** What the operator has said about the cluster's network. */
export class ClusterNetworkConfig extends ConfigSection {
  readonly clusterCidrs: readonly string[];
  readonly hasIpv6: boolean;
  readonly dnsCidrs: readonly string[];
  readonly ingressNamespace?: string;
  /** The ports, by number or name, on which the ingress controller's pods serve players. */
  readonly ingressPodPorts: readonly (number | string)[];
  readonly ingressAddress?: string;
  /** The ports on which the router or the ingress controller serves players at `ingressAddress`. */
  readonly publicPorts: readonly number[];
  readonly usesRouter: boolean;
  /** Where the router's connections come from, if the network plugin does not see the router as a pod. */
  readonly routerCidrs: readonly string[];

  constructor(
    env: EnvReader,
    readonly systemNamespace: string,
  ) {
    super();
    this.clusterCidrs = env.list('KIMO_CLUSTER_CIDRS', isCidr, CIDR_HINT);
    // In a cluster, the controller's own pod shows which IP families pods have.
    const podIps = env.list('KIMO_POD_IPS', (text) => isIP(text) !== 0, 'an IP address');
    this.hasIpv6 = (podIps.length > 0 ? podIps : this.clusterCidrs).some(isIpv6);
    this.dnsCidrs = env.list('KIMO_DNS_CIDRS', isCidr, CIDR_HINT);
    this.ingressNamespace = env.checked('KIMO_INGRESS_NAMESPACE', dnsLabel);
    this.ingressAddress = ingressAddressSetting(env);
    this.usesRouter = exposureSetting(env) === 'router';
    this.routerCidrs = env.list('KIMO_ROUTER_CIDRS', isCidr, CIDR_HINT);
    const { http, https, tls, tcp } = publicPortsSetting(env);
    this.publicPorts = [http, https, this.usesRouter ? tcp : tls];
    const podPorts = env.list('KIMO_INGRESS_POD_PORTS', isPodPort, 'the number or the name of a port');
    this.ingressPodPorts =
      podPorts.length > 0 ? podPorts.map((text) => Number(text) || text) : [...this.publicPorts, ...DEFAULT_PORT_NAMES];
  }
}
