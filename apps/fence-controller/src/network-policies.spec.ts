import type { FenceSpec } from '@kimo/crd';
import { LABELS } from '@kimo/domain';
import { EnvReader } from '@kimo/service';
import { ClusterNetworkConfig } from './cluster-network.config';
import { networkPoliciesOf, fenceWarning } from './network-policies';

type Settings = Record<string, string>;

const OWN = { podSelector: { matchLabels: { [LABELS.instance]: 'web-1' } } };
const networkConfig = (settings: Settings = {}): ClusterNetworkConfig =>
  new ClusterNetworkConfig(new EnvReader(settings), 'kimo-system');

function specsOf(spec: Partial<FenceSpec>, settings?: Settings, labels?: Settings) {
  const metadata = { name: 'fence', uid: 'u', resourceVersion: '1', creationTimestamp: '', labels };
  const policies = networkPoliciesOf({ metadata, spec: { instanceRef: 'web-1', ...spec } }, networkConfig(settings));
  expect(new Set(policies.map((policy) => policy.metadata.name)).size).toBe(policies.length);
  return policies.map((policy) => policy.spec);
}

/** The egress rules other than the rule for the instance's own pods. */
const extraEgress = (spec: Partial<FenceSpec>, settings?: Settings) => specsOf(spec, settings)[0]?.egress?.slice(1);
const tcp = (port: number | string): object => ({ protocol: 'TCP', port });

it("opens nothing but the instance's own pods by default", () => {
  expect(specsOf({})).toEqual([
    { ...OWN, policyTypes: ['Ingress', 'Egress'], ingress: [{ from: [OWN] }], egress: [{ to: [OWN] }] },
  ]);
});

describe('exposed ports', () => {
  const web = { container: 'web', port: 80 };

  it('need no second policy when their container is alone', () => {
    expect(specsOf({ ingress: [web] }, {}, { [LABELS.container]: 'web' })).toEqual([
      expect.objectContaining({ ingress: [{ from: [OWN] }, { ports: [tcp(80)] }] }),
    ]);
  });

  it('open only on the container that lists them', () => {
    const [whole, ...rest] = specsOf({ ingress: [web, { container: 'dns', port: 53, protocol: 'udp' }] });
    expect(whole?.ingress).toEqual([{ from: [OWN] }]);
    expect(rest.map((spec) => [spec?.podSelector?.matchLabels, spec?.ingress])).toEqual([
      [{ ...OWN.podSelector.matchLabels, [LABELS.container]: 'web' }, [{ ports: [tcp(80)] }]],
      [{ ...OWN.podSelector.matchLabels, [LABELS.container]: 'dns' }, [{ ports: [{ protocol: 'UDP', port: 53 }] }]],
    ]);
  });
});

describe('with the router', () => {
  const settings = { KIMO_EXPOSURE: 'router', KIMO_ROUTER_CIDRS: '192.0.2.0/24,2001:db8::/64' };
  const routerPods = {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kimo-system' } },
    podSelector: { matchLabels: { 'app.kubernetes.io/name': 'router' } },
  };

  it("a routed port opens to the router's pods and ranges alone, and a direct port to any source", () => {
    const ingress = [
      { container: 'web', port: 80, routerOnly: true },
      { container: 'web', port: 22 },
    ];
    expect(specsOf({ ingress }, settings, { [LABELS.container]: 'web' })[0]?.ingress).toEqual([
      { from: [OWN] },
      { ports: [tcp(22)] },
      { from: [routerPods, { ipBlock: { cidr: '192.0.2.0/24' } }], ports: [tcp(80)] },
    ]);
  });

  it("allowIngressController opens the router's ports for players, and warns if pods cannot find them", () => {
    const spec = { instanceRef: 'web-1', allowIngressController: true };
    const withAddress = { ...settings, KIMO_INGRESS_ADDRESS: '192.0.2.9' };
    expect(extraEgress(spec, withAddress)).toEqual([
      { to: [routerPods], ports: ['http', 'https', 'tcp'].map(tcp) },
      { to: [{ ipBlock: { cidr: '192.0.2.9/32' } }], ports: [80, 443, 1337].map(tcp) },
    ]);
    expect(fenceWarning(spec, networkConfig(withAddress))).toBeUndefined();
    expect(fenceWarning(spec, networkConfig(settings))).toContain('set KIMO_INGRESS_ADDRESS');
  });
});

describe('allowEgress', () => {
  it("leaves out the cluster's ranges, each in its own family, and opens resolvers on port 53 alone", () => {
    const settings = { KIMO_CLUSTER_CIDRS: '192.0.2.0/24,2001:db8::/48', KIMO_DNS_CIDRS: '192.0.2.10/32' };
    const [dns, internet] = extraEgress({ allowEgress: true }, settings) ?? [];
    expect(dns?.to).toContainEqual({ ipBlock: { cidr: '192.0.2.10/32' } });
    expect(dns?.ports).toEqual([{ protocol: 'UDP', port: 53 }, tcp(53)]);
    const [v4, v6] = internet?.to?.map(({ ipBlock }) => ipBlock?.except) ?? [];
    expect(v4).toEqual(expect.arrayContaining(['192.0.2.0/24', '169.254.0.0/16', '100.64.0.0/10']));
    expect(v6).toEqual(expect.arrayContaining(['2001:db8::/48', 'fe80::/10', 'fc00::/7']));
    expect(v4?.filter((range) => range.includes(':'))).toEqual([]);
  });

  it('makes no rule without a destination when the cluster is everything', () => {
    const rules = extraEgress({ allowEgress: true }, { KIMO_CLUSTER_CIDRS: '0.0.0.0/0,::/0' });
    expect(rules?.map(({ ports }) => ports?.[0]?.port)).toEqual([53]);
  });
});

describe('IPv6 ranges', () => {
  const spec = {
    instanceRef: 'web-1',
    allowEgress: true,
    allowIngressController: true,
    egress: [{ cidr: '2001:db8:1::/48' }],
  };
  const resolverAndIngress = { KIMO_DNS_CIDRS: '2001:db8::a/128', KIMO_INGRESS_ADDRESS: '2001:db8::b' };
  const destinations = (settings: Settings) =>
    extraEgress(spec, { ...resolverAndIngress, ...settings })?.map(({ to }) =>
      to?.map(({ ipBlock }) => ipBlock?.cidr ?? 'pods'),
    );

  it.each<Settings>([
    {},
    { KIMO_CLUSTER_CIDRS: '192.0.2.0/24' },
    { KIMO_POD_IPS: '192.0.2.7', KIMO_CLUSTER_CIDRS: '2001:db8::/48' },
  ])('are left out, with the rules that would be empty, under %j', (settings) => {
    expect(destinations(settings)).toEqual([['pods'], ['0.0.0.0/0']]);
    expect(fenceWarning(spec, networkConfig(settings))).toContain('2001:db8:1::/48 is left out');
  });

  it.each<Settings>([{ KIMO_POD_IPS: '192.0.2.7,2001:db8::7' }, { KIMO_CLUSTER_CIDRS: '2001:db8::/48' }])(
    'are written under %j',
    (settings) => {
      expect(destinations(settings)).toEqual([
        ['pods', '2001:db8::a/128'],
        ['0.0.0.0/0', '::/0'],
        ['2001:db8::b/128'],
        ['2001:db8:1::/48'],
      ]);
      expect(fenceWarning(spec, networkConfig({ ...resolverAndIngress, ...settings }))).toBeUndefined();
    },
  );
});

describe('allowIngressController', () => {
  const fence = { instanceRef: 'web-1', allowIngressController: true };

  it("opens only the ports that serve players, at the ingress controller's address and in its namespace", () => {
    const settings = { KIMO_INGRESS_NAMESPACE: 'kube-system', KIMO_INGRESS_ADDRESS: '192.0.2.1' };
    expect(extraEgress(fence, settings)).toEqual([
      {
        to: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kube-system' } } }],
        ports: [80, 443, 'http', 'https', 'web', 'websecure'].map(tcp),
      },
      { to: [{ ipBlock: { cidr: '192.0.2.1/32' } }], ports: [tcp(80), tcp(443)] },
    ]);
    expect(fenceWarning(fence, networkConfig(settings))).toBeUndefined();
  });

  it("takes the operator's ports, and refuses a bad one", () => {
    const settings = { KIMO_INGRESS_NAMESPACE: 'envoy', KIMO_INGRESS_POD_PORTS: '10080, https-443' };
    expect(extraEgress(fence, settings)?.[0]?.ports).toEqual([tcp(10_080), tcp('https-443')]);
    expect(() => networkConfig({ KIMO_INGRESS_POD_PORTS: '70000' })).toThrow('KIMO_INGRESS_POD_PORTS');
  });

  it('opens nothing, and says why, when the ingress controller is unknown', () => {
    expect(extraEgress(fence)).toEqual([]);
    expect(fenceWarning(fence, networkConfig())).toContain('KIMO_INGRESS_NAMESPACE');
  });
});

it('opens a listed range on one port, one protocol, or all', () => {
  const cidr = '203.0.113.0/24';
  const rules = extraEgress({ egress: [{ cidr, port: 443 }, { cidr, protocol: 'udp' }, { cidr }] });
  expect(rules).toEqual(
    [[tcp(443)], [{ protocol: 'UDP' }], undefined].map((ports) => ({ to: [{ ipBlock: { cidr } }], ports })),
  );
});
