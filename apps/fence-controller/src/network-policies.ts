import {
  type EgressRule,
  FENCE_KIND,
  type FenceSpec,
  type IngressRule,
  type NetworkFence,
  type NewObject,
} from '@kimo/crd';
import { digestOf, isProperSubnet, LABELS, ownerReference, singleAddressCidr } from '@kimo/domain';
import type { NetworkPolicy } from '@kimo/kube';
import { type ClusterNetworkConfig, isIpv6 } from './cluster-network.config';

type PolicySpec = NonNullable<NetworkPolicy['spec']>;
type Egress = NonNullable<PolicySpec['egress']>[number];
type Peer = NonNullable<Egress['to']>[number];

const NON_PUBLIC_CIDRS = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12'],
  ...['192.0.0.0/24', '192.168.0.0/16', '224.0.0.0/4', '240.0.0.0/4'],
  // Azure's host agent is the one well-known metadata service at a public address.
  '168.63.129.16/32',
  // ::/8 holds the mapped and NAT64 forms of every IPv4 address, and 2002::/16 the 6to4 form.
  ...['::/8', '2002::/16', 'fc00::/7', 'fe80::/10', 'fec0::/10', 'ff00::/8'],
];

const MANAGED_BY_KIMO = { [LABELS.managedBy]: 'kimo' };
const INGRESS_AND_EGRESS = ['Ingress', 'Egress'];

/** Selects a label that every challenge pod has, so a pod is cut off both before and after its fence exists. */
export const DEFAULT_DENY_POLICY: NewObject<NetworkPolicy> = {
  metadata: { name: 'kimo-default-deny', labels: MANAGED_BY_KIMO },
  spec: {
    podSelector: { matchExpressions: [{ key: LABELS.instance, operator: 'Exists' }] },
    policyTypes: INGRESS_AND_EGRESS,
  },
};

const namespaceNamed = (name: string): { matchLabels: Record<string, string> } => ({
  matchLabels: { 'kubernetes.io/metadata.name': name },
});

/** The names of the ports in k8s/base/router. */
const ROUTER_POD_PORTS = ['http', 'https', 'tcp'];

function routerPods({ systemNamespace }: ClusterNetworkConfig): Peer {
  return {
    namespaceSelector: namespaceNamed(systemNamespace),
    podSelector: { matchLabels: { 'app.kubernetes.io/name': 'router' } },
  };
}

function internetEgress({ clusterCidrs, dnsCidrs }: ClusterNetworkConfig): Egress[] {
  const excluded = [...new Set([...NON_PUBLIC_CIDRS, ...clusterCidrs])];
  const resolvers = [
    { namespaceSelector: namespaceNamed('kube-system'), podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } } },
    ...dnsCidrs.map((cidr) => ({ ipBlock: { cidr } })),
  ];
  const blocks = ['0.0.0.0/0', '::/0']
    .filter((cidr) => !excluded.includes(cidr))
    .map((cidr) => ({ ipBlock: { cidr, except: excluded.filter((range) => isProperSubnet(range, cidr)) } }));
  const dns = { to: resolvers, ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 53 })) };
  return [dns, { to: blocks }];
}

/**
 * Allows only the ports that players use. The ingress controller's pods also serve webhooks and dashboards, and its
 * address may be a node's.
 */
function ingressControllerEgress(network: ClusterNetworkConfig): Egress[] {
  const { ingressNamespace, ingressPodPorts, ingressAddress, publicPorts, usesRouter } = network;
  const allow = (peer: Peer, ports: ClusterNetworkConfig['ingressPodPorts']): Egress => ({
    to: [peer],
    ports: [...new Set(ports)].map((port) => ({ protocol: 'TCP', port })),
  });
  return [
    ...(usesRouter ? [allow(routerPods(network), ROUTER_POD_PORTS)] : []),
    ...(ingressNamespace && !usesRouter
      ? [allow({ namespaceSelector: namespaceNamed(ingressNamespace) }, ingressPodPorts)]
      : []),
    ...(ingressAddress ? [allow({ ipBlock: { cidr: singleAddressCidr(ingressAddress) } }, publicPorts)] : []),
  ];
}

function listedEgress({ cidr, port, protocol }: EgressRule): Egress {
  const ports = port || protocol ? [{ protocol: (protocol ?? 'tcp').toUpperCase(), port }] : undefined;
  return { to: [{ ipBlock: { cidr } }], ports };
}

/**
 * Leaves out IPv6 ranges in a cluster without IPv6. Some versions of kube-router fail on such a range, and then enforce
 * no policy for any new pod on the node.
 */
function usablePeers(peers: readonly Peer[], { hasIpv6 }: ClusterNetworkConfig): Peer[] {
  return peers.filter(({ ipBlock }) => hasIpv6 || !ipBlock || !isIpv6(ipBlock.cidr));
}

function withUsableDestinations(rules: readonly Egress[], network: ClusterNetworkConfig): Egress[] {
  return rules.flatMap((rule) => {
    const to = usablePeers(rule.to ?? [], network);
    // A rule with no destination would allow every destination.
    return to.length > 0 ? [{ ...rule, to }] : [];
  });
}

/** A message for the fence's status when the fence asks for something that the cluster or the settings cannot provide. */
export function fenceWarning(
  { allowIngressController, allowEgress, egress = [] }: FenceSpec,
  network: ClusterNetworkConfig,
): string | undefined {
  const opensNothing = (rules: readonly Egress[]): boolean => withUsableDestinations(rules, network).length === 0;
  const warnings = [
    ...(allowIngressController && opensNothing(ingressControllerEgress(network))
      ? ['allowIngressController opens nothing: set KIMO_INGRESS_NAMESPACE or KIMO_INGRESS_ADDRESS.']
      : []),
    ...(allowIngressController && network.usesRouter && !network.ingressAddress && !allowEgress
      ? ["The pods have no DNS to look up the router's address: set KIMO_INGRESS_ADDRESS."]
      : []),
    ...egress
      .filter((rule) => opensNothing([listedEgress(rule)]))
      .map(({ cidr }) => `The egress range ${cidr} is left out, because the cluster has no IPv6.`),
  ];
  return warnings.join(' ') || undefined;
}

function exposedIngress(
  rules: readonly IngressRule[],
  network: ClusterNetworkConfig,
): NonNullable<PolicySpec['ingress']> {
  const portsOf = (forRouter: boolean): { protocol: string; port: number }[] =>
    rules
      .filter(({ routerOnly = false }) => routerOnly === forRouter)
      .map(({ port, protocol = 'tcp' }) => ({ protocol: protocol.toUpperCase(), port }));
  const router = [routerPods(network), ...network.routerCidrs.map((cidr) => ({ ipBlock: { cidr } }))];
  const fromAnywhere = { ports: portsOf(false) };
  const fromRouter = { from: usablePeers(router, network), ports: portsOf(true) };
  // A rule with no port would allow every port.
  return [fromAnywhere, fromRouter].filter(({ ports }) => ports.length > 0);
}

/**
 * The policies that allow what a fence opens. They are written exactly as the API server stores them, so any difference
 * from a stored policy is an edit to undo.
 *
 * A policy opens a port on every pod that it selects, so each exposed container needs its own policy. The exception is
 * an instance with one container, which the fence's container label names.
 */
export function networkPoliciesOf(fence: NetworkFence, network: ClusterNetworkConfig): NewObject<NetworkPolicy>[] {
  const { name, labels } = fence.metadata;
  const { instanceRef, ingress = [], allowEgress, allowIngressController, egress = [] } = fence.spec;
  const instanceLabel = { [LABELS.instance]: instanceRef };
  const ownPods = { podSelector: { matchLabels: instanceLabel } };
  const metadata = {
    name,
    labels: { ...labels, ...MANAGED_BY_KIMO, ...instanceLabel },
    ownerReferences: [ownerReference(FENCE_KIND, fence)],
  };
  const onlyContainer = labels?.[LABELS.container];
  const ingressOf = (container?: string): NonNullable<PolicySpec['ingress']> =>
    exposedIngress(
      ingress.filter((rule) => rule.container === container),
      network,
    );
  const instancePolicy: PolicySpec = {
    ...ownPods,
    policyTypes: INGRESS_AND_EGRESS,
    ingress: [{ from: [ownPods] }, ...ingressOf(onlyContainer)],
    egress: withUsableDestinations(
      [
        { to: [ownPods] },
        ...(allowEgress ? internetEgress(network) : []),
        ...(allowIngressController ? ingressControllerEgress(network) : []),
        ...egress.map(listedEgress),
      ],
      network,
    ),
  };
  const exposedContainers = [...new Set(ingress.map(({ container }) => container))].filter(
    (container) => container !== onlyContainer,
  );
  return [
    { metadata, spec: instancePolicy },
    ...exposedContainers.map((container) => ({
      metadata: { ...metadata, name: `${name}-${digestOf(8, container)}` },
      spec: {
        podSelector: { matchLabels: { ...instanceLabel, [LABELS.container]: container } },
        policyTypes: ['Ingress'],
        ingress: ingressOf(container),
      },
    })),
  ];
}
