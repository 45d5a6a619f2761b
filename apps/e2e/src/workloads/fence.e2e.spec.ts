import { join } from 'node:path';
import ipaddr from 'ipaddr.js';
import { DEMO_IMAGE, type OutsideHost, packageRoot } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import type { NewObjectMeta } from '@kimo/crd';
import { LABELS } from '@kimo/domain';
import { type NetworkPolicy, type Pod, PODS } from '@kimo/kube';
import { parseManifests, startTcpProxy } from '@kimo/stack';
import { eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { instanceSelector, PAGE, LONG_PROBE_TIMEOUT, reachedFrom, scriptContainer } from './containers';
import { endpointOf, visit } from './player';

const kimo = useKimo({ cluster: { ingress: true }, env: LONG_PROBE_TIMEOUT });

const OUTSIDE = '203.0.113.10';
const LISTED = '203.0.113.200';
const ignoringSigterm = (port: number): object => ({
  command: [
    'sh',
    '-c',
    `trap "echo told to stop" TERM; while :; do nc -w 1 ${OUTSIDE} ${port} -e true 2>&- & echo tried; usleep 200000; done`,
  ],
  ports: [],
});
const TEMPLATES = {
  // The companion's private port has the number of the main container's public one.
  neighbour: {
    container: scriptContainer('nc -ll -p 9000 -e true & httpd -f -p 8080 -h /www', {
      ports: [
        { name: 'http', containerPort: 8080, expose: true },
        { name: 'debug', containerPort: 9000 },
      ],
    }),
    companions: [{ name: 'backend', image: DEMO_IMAGE, ports: [{ name: 'backend', containerPort: 8080 }] }],
  },
  closed: {},
  online: { network: { allowEgress: true } },
  listed: { network: { egress: [{ cidr: `${LISTED}/32`, port: 443 }] } },
} satisfies Record<string, TemplateOverrides>;
type Name = keyof typeof TEMPLATES;

const instances = {} as Record<Name, InstanceView>;
const pods = {} as Record<Name, Pod>;
const stops: (() => Promise<void>)[] = [];
let outside: OutsideHost;
let targets: Record<string, string>;

/**
 * The stack's services listen on loopback, which pods cannot reach even without a fence. This proxies a service to the
 * host's end of the link to the node, and returns that `host port`.
 */
async function exposeToPods(url: string): Promise<string> {
  const host = kimo.cluster.nodeAddress.replace(/\.1$/, '.2');
  const port = Number(new URL(url).port);
  stops.push(await startTcpProxy({ host, port }, { host: '127.0.0.1', port }));
  return `${host} ${port}`;
}

function startUnfencedPod(metadata: NewObjectMeta): Promise<Pod> {
  const securityContext = {
    runAsNonRoot: true,
    runAsUser: 1000,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  return kimo.pods.create({
    metadata,
    spec: {
      containers: [
        { name: 'main', image: DEMO_IMAGE, securityContext, ports: [{ name: 'http', containerPort: 8080 }] },
      ],
    },
  });
}

beforeAll(async () => {
  const { cluster, stack } = kimo;
  const starts = (Object.keys(TEMPLATES) as Name[]).map(async (name) => {
    await kimo.template(name, TEMPLATES[name]);
    instances[name] = await kimo.as({ team: name }).start(name);
    pods[name] = await kimo.podOf(instances[name].name, 'main');
  });
  [outside] = await Promise.all([
    cluster.addOutsideHost(OUTSIDE, [80, 81, 82]),
    cluster.addOutsideHost(LISTED),
    startUnfencedPod({ name: 'control' }),
    ...starts,
  ]);
  const services = await kimo.services.list(instanceSelector(instances.neighbour.name));
  const apiService = await kimo.kubectl(['get', '-n=default', 'service/kubernetes', '-o=jsonpath={.spec.clusterIP}']);
  targets = {
    adapter: await exposeToPods(stack.adapterUrl()),
    apiServer: `${cluster.nodeAddress} 6443`,
    apiService: `${apiService} 443`,
    dns: `${cluster.dnsAddress} 53`,
    gateway: await exposeToPods(stack.gatewayUrl()),
    ingress: `${cluster.nodeAddress} ${cluster.ingress?.httpPort}`,
    kubelet: `${cluster.nodeAddress} 10250`,
    listed: `${LISTED} 443`,
    listedOtherPort: `${LISTED} 80`,
    nats: await exposeToPods(stack.nats.url),
    neighbourNodePort: `${cluster.nodeAddress} ${endpointOf(instances.neighbour).port}`,
    neighbourPod: `${pods.neighbour.status?.podIP} 8080`,
    neighbourService: `${services.find(({ spec }) => spec?.type === 'NodePort')?.spec?.clusterIP} 8080`,
    outside: `${OUTSIDE} 80`,
  };
}, 300_000);

afterAll(() => Promise.all(stops.map((stop) => stop())));

describe('from a pod', () => {
  const lookUp = (pod: Pod | string, server = ''): Promise<string> =>
    kimo.exec(pod, `timeout 3 nslookup -type=a kubernetes.default.svc.cluster.local ${server} 2>&1 || true`);

  it('with no fence, every target answers', async () => {
    await eventually(async () => expect(await reachedFrom(kimo, 'control', targets)).toEqual(Object.keys(targets)));
    expect(await kimo.exec('control', `(sleep 1) | timeout 5 nc ${targets.nats} | head -c 4`)).toBe('INFO');
  });

  it('of a challenge, only what its template opens does', async () => {
    const reached = (name: Name): Promise<string[]> => reachedFrom(kimo, pods[name], targets);
    const [closed, online, listed] = await Promise.all([reached('closed'), reached('online'), reached('listed')]);
    expect({ closed, online, listed }).toEqual({
      closed: [],
      online: ['dns', 'listed', 'listedOtherPort', 'outside'],
      listed: ['listed'],
    });
  });

  it('names resolve only with allowEgress, and otherwise fail without a wait', async () => {
    const answer = `Address: ${targets.apiService?.split(' ')[0]}`;
    await eventually(async () => expect(await lookUp(pods.online)).toContain(answer));
    expect(await lookUp(pods.closed, kimo.cluster.dnsAddress)).not.toContain(answer);
    expect(await lookUp(pods.closed)).toContain('Connection refused');
  });
});

it('the stored policy keeps allowEgress out of reserved ranges, and has IPv6 only where pods do', async () => {
  const readBlocks = async () => {
    const [policy] = await kimo.policies.list(instanceSelector(instances.online.name));
    return policy?.spec?.egress
      ?.filter(({ ports }) => !ports)
      .flatMap(({ to = [] }) => to.filter(({ ipBlock }) => ipBlock));
  };
  expect((await readBlocks())?.map(({ ipBlock }) => ipBlock?.cidr)).toEqual(['0.0.0.0/0']);

  const controller = kimo.stack.replica('fence-controller');
  await controller.restart({ KIMO_POD_IPS: '198.19.0.9,2001:db8:ffff::9' });
  const blocks = await until(async () => {
    const found = await readBlocks();
    return found?.length === 2 && found;
  });
  const cidrContains = (cidr: string, address: string): boolean => {
    const [parsed, range] = [ipaddr.parse(address), ipaddr.parseCIDR(cidr)];
    return parsed.kind() === range[0].kind() && parsed.match(range);
  };
  const isOpen = (address: string): boolean | undefined =>
    blocks?.some(
      ({ ipBlock }) =>
        ipBlock && cidrContains(ipBlock.cidr, address) && !ipBlock.except?.some((cidr) => cidrContains(cidr, address)),
    );
  // These are compared with the policy, and nothing is sent to them.
  const reserved = ['169.254.169.254', '10.0.0.1', '172.31.0.1', '192.168.0.1', '100.100.100.200', '127.0.0.1'];
  const reserved6 = ['fe80::1', 'fd00:ec2::254', '::1', '64:ff9b::a9fe:a9fe', '2002:a00:1::1'];
  expect([...reserved, ...reserved6, OUTSIDE, '2001:db8::1'].filter(isOpen)).toEqual([OUTSIDE, '2001:db8::1']);
});

it("an unexposed port is closed to a player who has a route to pods, and open to the instance's own", async () => {
  const backend = await kimo.podOf(instances.neighbour.name, 'backend');
  const ports = {
    backend: `${backend.status?.podIP} 8080`,
    debug: `${pods.neighbour.status?.podIP} 9000`,
    exposed: `${pods.neighbour.status?.podIP} 8080`,
  };
  const tries = Object.entries(ports).map(([name, target]) =>
    outside.run(['busybox', 'nc', '-w', '3', ...target.split(' '), '-e', 'true']).then(
      () => [name],
      () => [],
    ),
  );
  expect((await Promise.all(tries)).flat()).toEqual(['exposed']);
  for (const pod of [pods.neighbour, backend])
    expect(await reachedFrom(kimo, pod, ports)).toEqual(['backend', 'debug', 'exposed']);
});

it('the component host-network-router opens the gateway to an ingress controller that is not a pod, and to no challenge', async () => {
  const namespace = kimo.stack.systemNamespace;
  const applyPolicies = async (path: string): Promise<void> => {
    const manifests = parseManifests(await kimo.kubectl(['kustomize', join(packageRoot(), 'k8s', path)]));
    const items = manifests.filter(({ kind }) => kind === 'NetworkPolicy');
    await kimo.kubectl(
      ['apply', `--namespace=${namespace}`, '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
  };
  await applyPolicies('base/gateway');
  await startUnfencedPod({ name: 'gateway', namespace, labels: { 'app.kubernetes.io/name': 'gateway' } });
  const address = await until(async () => {
    const { status } = (await kimo.stack.client.api(PODS, namespace).get('gateway')) ?? {};
    return status?.phase === 'Running' && status.podIP;
  });
  const connect = (): Promise<string> => outside.run(['busybox', 'nc', '-w', '2', address, '8080', '-e', 'true']);
  await expect(connect()).rejects.toThrow();

  await applyPolicies('components/host-network-router');
  await eventually(async () => expect(await connect()).toBe(''));
  expect(await reachedFrom(kimo, pods.online, { gateway: `${address} 8080` })).toEqual([]);
});

it('a pod that ignores SIGTERM gets nothing out, from its first moment to its last', async () => {
  const seenOn = (wanted: number): number => outside.connections().filter(({ port }) => port === wanted).length;
  const startAndDelete = async (team: string, spec: TemplateOverrides): Promise<string> => {
    await kimo.template(team, spec);
    const { name } = await kimo.as({ team }).start(team);
    const pod = (await kimo.podOf(name)).metadata.name;
    const log = kimo.kubectl(['logs', '--follow', pod]);
    await until(async () => (await kimo.kubectl(['logs', pod])).includes('tried\n'.repeat(5)));
    await kimo.as({ team }).delete(`/instances/${name}`);
    await eventually(async () => expect(await kimo.leftovers(name)).toEqual([]));
    return log;
  };
  const [log] = await Promise.all([
    startAndDelete('stubborn', { container: ignoringSigterm(81) }),
    startAndDelete('stubborn-online', { container: ignoringSigterm(82), network: { allowEgress: true } }),
  ]);
  expect(log).toContain('told to stop\ntried\n');
  expect(seenOn(82)).toBeGreaterThan(0);
  expect(seenOn(81)).toBe(0);
});

describe('what is changed by hand', () => {
  const stored = async (): Promise<Record<string, unknown>> => {
    const all = [...(await kimo.policies.list()), ...(await kimo.fences.list())];
    return Object.fromEntries(
      all.map(({ metadata: { name, labels, ownerReferences }, spec }) => [
        `${name} ${'instanceRef' in (spec ?? {}) ? 'fence' : 'policy'}`,
        { labels, spec, owner: ownerReferences?.[0]?.name },
      ]),
    );
  };
  const own = (): string[] => ['-l', `${LABELS.instance} in (${instances.closed.name},${instances.neighbour.name})`];
  const patchEach = async (kind: string, selector: string[], patch: object): Promise<void> => {
    const names = (await kimo.kubectl(['get', kind, ...selector, '-o', 'name'])).trim().split('\n');
    await kimo.kubectl(['patch', ...names, '--type=merge', '-p', JSON.stringify(patch)]);
  };
  const wideOpen: Pick<NetworkPolicy, 'spec'> = { spec: { podSelector: {}, ingress: [{}], egress: [{}] } };

  it.each<[string, () => Promise<unknown>]>([
    ['an edited policy', () => patchEach('netpol', own(), wideOpen)],
    [
      'a policy with no labels or owner',
      () => patchEach('netpol', own(), { metadata: { labels: null, ownerReferences: null } }),
    ],
    ['a deleted policy', () => kimo.kubectl(['delete', 'netpol', '--all', '--wait=false'])],
    ['the edited default-deny policy', () => patchEach('netpol', ['kimo-default-deny'], wideOpen)],
    ['an edited fence', () => patchEach('networkfence', own(), { spec: { allowEgress: true } })],
    ['a fence with no labels', () => patchEach('networkfence', own(), { metadata: { labels: null } })],
    ['a deleted fence', () => kimo.kubectl(['delete', 'networkfence', ...own(), '--wait=false'])],
  ])('is put back: %s', async (_, change) => {
    const before = await stored();
    await change();
    await eventually(async () => expect(await stored()).toEqual(before));
    await eventually(async () => expect(await visit(endpointOf(instances.neighbour))).toContain(PAGE));
  });

  it('cuts a pod off while its policy is gone, and starts no pod without one', async () => {
    const controller = kimo.stack.replica('fence-controller');
    const ways = { outside: `${OUTSIDE} 80`, kubelet: targets.kubelet ?? '' };
    await controller.stop();
    await kimo.kubectl(['delete', 'netpol', '-l', `${LABELS.instance}=${instances.online.name}`]);
    const team = kimo.as({ team: 'late' });
    const { name } = (await team.post<InstanceView>('/instances', { template: 'closed' })).body;
    await eventually(async () => expect(await reachedFrom(kimo, pods.online, ways)).toEqual([]));
    await until(async () => (await team.get<InstanceView>(`/instances/${name}`)).body.reason === 'FenceNotApplied');
    expect(await kimo.deployments.list(instanceSelector(name))).toEqual([]);

    await controller.start();
    await eventually(async () => expect(await reachedFrom(kimo, pods.online, ways)).toEqual(['outside']));
    expect(await visit(endpointOf(await team.start('closed')))).toContain(PAGE);
  });
});
