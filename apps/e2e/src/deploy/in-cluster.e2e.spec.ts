import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceEvent } from '@kimo/backend';
import { type Cluster, DEMO_IMAGE, freePort, run, startCluster } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { KubeClient, LEASES, NAMESPACES, type Pod, PODS, SECRETS, secretValue } from '@kimo/kube';
import { type Kubectl, kubectlOf, playerToken, startTcpProxy } from '@kimo/stack';
import { ApiClient, eventually, START_TIMEOUT_MS, until } from '@kimo/testing';
import { solvableChallenge, useChallengeFolders } from '../cli/challenge-folders';
import { TestRegistry } from '../cli/test-registry';
import { pushImages } from './images';
import { installPackedKimo } from './packed-kimo';

const FLAG = 'ctf{from-nothing}';
const ROUTER_NODE_PORTS = { http: 30_080, tcp: 30_081 };
const stopProxies: (() => Promise<void>)[] = [];
let cluster: Cluster;
let registry: TestRegistry;
let client: KubeClient;
let kubectl: Kubectl;
let program: string;
let gatewayUrl: string;
let routerSettings: Record<string, number>;
let admin: ApiClient;
let as: (team: string) => ApiClient;
let first: InstanceView;

afterAll(async () => {
  client?.close();
  await Promise.all([registry?.stop(), ...stopProxies.map((stop) => stop())]);
  await cluster?.stop();
});
const folders = useChallengeFolders();

const system = (...args: string[]): Promise<string> => kubectl(['--namespace=kimo-system', ...args]);
const apply = (...items: object[]): Promise<string> =>
  kubectl(['apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
const pageOf = ({ endpoints }: InstanceView, path = ''): Promise<string> =>
  run(['curl', '--silent', '--noproxy', '*', `${endpoints[0]?.url}${path}`]);
const podsOf = (name: string): Promise<Pod[]> =>
  client.api(PODS, 'kimo-system').list({ labelSelector: `app.kubernetes.io/name=${name}` });
const uidsOfPods = async ({ name }: InstanceView): Promise<string[]> =>
  (await client.api(PODS, 'kimo').list({ labelSelector: `kimo.io/instance=${name}` })).map((pod) => pod.metadata.uid);
const rolledOut = (workload: string): Promise<string> => system('rollout', 'status', workload, '--timeout=170s');
const kimoObjects = async (): Promise<string[]> =>
  (await kubectl(['get', 'namespaces,crds,clusterroles,priorityclasses,flowschemas', '-o', 'name']))
    .split('\n')
    .filter((name) => name.includes('kimo'));

function kimo(...args: string[]): Promise<string> {
  const builder = folders.builderSettings('store', registry.host);
  const env = { ...builder, PATH: `${cluster.path}:${builder.PATH}`, KUBECONFIG: cluster.kubeconfig };
  return run(['sh', '-c', '"$@" 2>&1', 'sh', process.execPath, program, ...args], { env, cwd: folders.dir });
}

const install = (image: string, ...more: string[]): Promise<string> =>
  kimo('install', `--image=${registry.host}/${image}`, '--domain=kimo.localhost', '--timeout=4m', ...more);

/** The embedded cluster has no storage provisioner. */
async function addStorageClassWithVolumes(count: number): Promise<void> {
  const metadata = { name: 'local' };
  await apply({
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata,
    provisioner: 'kubernetes.io/no-provisioner',
  });
  for (let index = 0; index < count; index++) {
    const path = `/var/lib/volume-${index}`;
    const { name } = cluster.nodes[index % cluster.nodes.length] ?? {};
    await cluster.runOnNode(['mkdir', '--mode=777', path], name);
    const onNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [name] }] };
    const spec = {
      storageClassName: 'local',
      capacity: { storage: '5Gi' },
      accessModes: ['ReadWriteOnce'],
      hostPath: { path },
      nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
    };
    await apply({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: `volume-${index}` }, spec });
  }
}

/** A NodePort Service stands in for the router's load balancer. Traefik is no pod here, so a policy admits its node. */
async function letPlayersIn(): Promise<void> {
  await until(() => client.api(NAMESPACES).get('kimo-system'));
  const ports = Object.entries(ROUTER_NODE_PORTS).map(([name, port]) => ({
    name,
    port,
    nodePort: port,
    targetPort: name,
  }));
  const spec = { type: 'NodePort', selector: { 'app.kubernetes.io/name': 'router' }, ports };
  await apply(
    { apiVersion: 'v1', kind: 'Service', metadata: { name: 'balancer', namespace: 'kimo-system' }, spec },
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'traefik', namespace: 'kimo-system' },
      spec: {
        podSelector: { matchLabels: { 'app.kubernetes.io/name': 'gateway' } },
        ingress: [{ from: [{ ipBlock: { cidr: `${cluster.nodeAddress}/32` } }], ports: [{ port: 'http' }] }],
      },
    },
  );
}

async function forwardFromLoopback(nodePort: number): Promise<number> {
  const port = await freePort();
  stopProxies.push(await startTcpProxy({ host: '127.0.0.1', port }, { host: cluster.nodeAddress, port: nodePort }));
  return port;
}

beforeAll(async () => {
  const dir = join(folders.dir, 'cluster');
  cluster = await startCluster({ nodes: 'real', nodeCount: 2, ingress: true, fastDisk: true, dir });
  client = KubeClient.fromFile(cluster.kubeconfig);
  kubectl = kubectlOf(cluster, folders.dir);
  registry = await TestRegistry.start(folders, cluster);
  [program] = await Promise.all([
    installPackedKimo(join(folders.dir, 'package')),
    pushImages(join(folders.dir, 'images'), registry.host),
  ]);
  gatewayUrl = `http://localhost:${await forwardFromLoopback(80)}`;
  routerSettings = {
    KIMO_HTTP_PORT: await forwardFromLoopback(ROUTER_NODE_PORTS.http),
    KIMO_TCP_PORT: await forwardFromLoopback(ROUTER_NODE_PORTS.tcp),
  };
}, START_TIMEOUT_MS);

it('changes nothing on a cluster with no StorageClass or no known pod range, or for a wrong image', async () => {
  const helper = `--set=KIMO_HELPER_IMAGE=${DEMO_IMAGE}`;
  await expect(install('kimo:1', helper)).rejects.toThrow(/nothing was changed.\n.*no default StorageClass/);
  await addStorageClassWithVolumes(3);
  await Promise.all([
    expect(install('kimo:absent', helper)).rejects.toThrow(/kimo:absent did not start: /),
    expect(install('set-controller:1', helper)).rejects.toThrow(
      /Build it with no SERVICE argument.\n.*--set KIMO_CLUSTER_CIDRS=\.\.\.$/,
    ),
  ]);
  await eventually(async () => expect(await kimoObjects()).toEqual([]));
});

it(
  'installs with one command, and passes the doctor',
  async () => {
    const settings = {
      KIMO_HELPER_IMAGE: DEMO_IMAGE,
      KIMO_CLUSTER_CIDRS: cluster.clusterCidrs.join(),
      ...routerSettings,
      KIMO_ALLOWED_EXCEPTIONS: 'docker',
    };
    const options = Object.entries(settings).map(([name, value]) => `--set=${name}=${value}`);
    const [output] = await Promise.all([
      install('kimo:1', `--nats-image=${registry.host}/nats:1`, '--gateway-host=localhost', ...options),
      letPlayersIn(),
    ]);
    expect(output).toMatch(/PASS {2}fence-instances.* 0 failed.*Point \*\.kimo\.localhost at/s);
    expect(new Set((await podsOf('gateway')).map(({ spec }) => spec?.nodeName)).size).toBe(2);

    const secret = await client.api(SECRETS, 'kimo-system').get('backend-adapter');
    admin = new ApiClient(gatewayUrl, secretValue(secret, 'KIMO_ADMIN_TOKEN'));
    as = (team) => new ApiClient(gatewayUrl, playerToken(secretValue(secret, 'KIMO_JWT_SECRET') ?? '', { team }));
    expect(output).not.toContain(await admin.token);
  },
  START_TIMEOUT_MS,
);

it('hides a deployed challenge until a set lists it, then lets a player solve it', async () => {
  const folder = folders.write('shop', solvableChallenge(FLAG));
  await kimo('deploy', folder, `--registry=${registry.host}/ctf`);
  await until(async () => (await admin.get<{ ready: boolean }>('/templates/shop')).body.ready);
  expect((await as('red').get('/templates/shop')).status).toBe(404);

  const metadata = { name: 'round', namespace: 'kimo' };
  await apply({ apiVersion: 'kimo.kimo.io/v1alpha1', kind: 'ChallengeSet', metadata, spec: { challenges: ['shop'] } });
  first = await eventually(() => as('red').start('shop'));

  const flag = (await pageOf(first, '/flag')).trim();
  const verdict = await admin.post('/admin/flags/verify', { template: 'shop', team: 'red', flag });
  expect(verdict.body).toEqual({ result: 'correct' });
  await eventually(async () => {
    const { body } = await admin.get<{ items: InstanceEvent[] }>('/admin/history?team=red');
    expect(body.items.map(({ type }) => type)).toContain('io.kimo.instance.running');
  });
});

it('serves the console from the image', async () => {
  const response = await fetch(`${admin.url}/`);
  expect([response.status, response.headers.get('content-type')]).toEqual([200, expect.stringContaining('text/html')]);
});

it("lets no pod of the challenges' namespace into kimo-system, even one that may send anywhere", async () => {
  const securityContext = {
    runAsUser: 1000,
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const spec = { containers: [{ name: 'main', image: DEMO_IMAGE, securityContext }] };
  const labels = { visitor: 'true' };
  await apply(
    {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'visitor', namespace: 'kimo' },
      spec: { podSelector: { matchLabels: labels }, policyTypes: ['Egress'], egress: [{}] },
    },
    ...['kimo', 'default'].map((namespace) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'visitor', namespace, labels },
      spec,
    })),
  );
  const addressOf = async (name: string): Promise<string | undefined> => (await podsOf(name))[0]?.status?.podIP;
  const targets = {
    adapter: `${await addressOf('backend-adapter')} 8081`,
    control: `${cluster.nodeAddress} 80`,
    gateway: `${await addressOf('gateway')} 8080`,
    metrics: `${await addressOf('gateway')} 9090`,
    nats: `${await addressOf('nats')} 4222`,
  };
  const tries = Object.entries(targets).map(([name, target]) => `(nc -w 2 ${target} -e true && echo ${name}) &`);
  const reachedFrom = async (namespace: string): Promise<string[]> =>
    (await kubectl(['-n', namespace, 'exec', 'visitor', '--', 'sh', '-c', `${tries.join(' ')} wait`]))
      .trim()
      .split('\n')
      .sort();

  await eventually(async () => expect(await reachedFrom('default')).toEqual(['adapter', 'control', 'gateway']));
  expect(await eventually(async () => (await reachedFrom('kimo')).join() || null)).toBe('control');
});

it(
  'scales one controller, and runs another from an image of its own',
  async () => {
    await system('scale', 'deployment/instance-controller', '--replicas=3');
    const containers = [{ name: 'main', image: `${registry.host}/set-controller:1`, args: null }];
    await system(
      'patch',
      'deployment/set-controller',
      '--patch',
      JSON.stringify({ spec: { template: { spec: { containers } } } }),
    );
    await Promise.all([rolledOut('deployment/instance-controller'), rolledOut('deployment/set-controller')]);
    const labelSelector = 'kimo.io/replica-of=instance-controller';
    expect(await client.api(LEASES, 'kimo-system').list({ labelSelector })).toHaveLength(3);
    const started = await Promise.all(['blue', 'green', 'gold'].map((team) => as(team).start('shop')));
    for (const instance of started) expect(await pageOf(instance)).toBe('hello');
  },
  START_TIMEOUT_MS,
);

it(
  'upgrades when run again, and keeps every Secret, setting and replica count, while an instance stays up',
  async () => {
    const secrets = (): Promise<string> => system('get', 'secrets', '-o', 'json');
    const before = { secrets: await secrets(), pods: await uidsOfPods(first) };
    let isDone = false;
    const upgraded = install('kimo:2', '--no-test-pods').finally(() => (isDone = true));
    const seen = new Set<string>();
    const watchInstance = async (): Promise<boolean> => {
      const { status, body } = await as('red').get<InstanceView>(`/instances/${first.name}`);
      seen.add(`${status} ${body.phase ?? JSON.stringify(body)} ${await pageOf(first).catch(String)}`);
      return isDone;
    };
    await Promise.all([upgraded, until(watchInstance, { intervalMs: 250, timeoutMs: START_TIMEOUT_MS })]);

    expect([...seen]).toEqual(['200 Running hello']);
    expect({ secrets: await secrets(), pods: await uidsOfPods(first) }).toEqual(before);
    const controllers = (await podsOf('instance-controller')).filter(({ metadata }) => !metadata.deletionTimestamp);
    expect(controllers.map(({ spec }) => spec?.containers[0]?.image)).toEqual(Array(3).fill(`${registry.host}/kimo:2`));
  },
  START_TIMEOUT_MS,
);

it(
  'writes its overlay with no secret, and uninstalls by the documented steps',
  async () => {
    await install('kimo:2', '--output=overlay', '--component=host-network-router');
    const overlay = join(folders.dir, 'overlay');
    expect(readFileSync(join(overlay, 'kustomization.yaml'), 'utf8')).toContain('KIMO_ALLOWED_EXCEPTIONS=docker');
    const manifests = await kubectl(['kustomize', overlay]);
    expect(manifests).toContain('gateway-from-any-source');
    expect(manifests).not.toContain(await admin.token);

    await kubectl(['-n', 'kimo', 'delete', 'challengetemplates,challengeinstances', '--all', '--timeout=120s']);
    // The namespace controller may retry only after half of the router's termination grace period, which is 171 s.
    await kubectl(['delete', '-k', overlay, '--ignore-not-found', '--timeout=6m']);
    expect(await kimoObjects()).toEqual([]);
  },
  START_TIMEOUT_MS,
);
