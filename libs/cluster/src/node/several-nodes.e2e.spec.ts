import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KubeNode, Pod } from '@kimo/kube';
import { packBuiltInImages } from '../images/built-in';
import {
  type Cluster,
  ensurePrograms,
  NodeImages,
  type OutsideHost,
  POD_PIDS_LIMIT,
  startCluster,
  waitFor,
} from '../index';
import { goArch } from '../programs/release';
import { whichOrThrow } from '../programs/search';
import { type HostResources, hostResourcesOf, snapshotHostState, stillPresent } from '../testing/host-state';
import { aPod, aPolicy, aService, Kubectl, type PodOptions } from '../testing/kubectl';

const INSTALL_MS = 900_000;
const PAGE = 'KIMO demo challenge';
const FENCED = { fenced: 'yes' };
// A pod's first command has to run within this time of its sandbox, even on a busy machine.
const POLICY_DELAY_MS = 10_000;

const scratch = mkdtempSync(join(tmpdir(), 'kimo-nodes-'));
const dir = join(scratch, 'cluster');
let hostBefore: object;
let held: HostResources;
let cluster: Cluster;
let kubectl: Kubectl;
let outside: OutsideHost;

const podOn = (nodeName: string, name: string, options?: PodOptions): object =>
  aPod(name, { ...options, spec: { nodeName } });

async function nodePortAnswers(node: number, service: string): Promise<boolean> {
  const url = `http://${cluster.nodes[node]?.address}:${(await kubectl.service(service)).nodePort}`;
  const page = fetch(url, { signal: AbortSignal.timeout(2_000) }).then((response) => response.text());
  return (await page.catch(() => '')).includes(PAGE);
}

beforeAll(async () => {
  hostBefore = await snapshotHostState(await ensurePrograms(['ip', 'nft']));
  cluster = await startCluster({
    nodes: 'real',
    nodeCount: 3,
    nodeMonitorGraceSeconds: 15,
    policyDelayMs: POLICY_DELAY_MS,
    policyAllowsIcmp: true,
    dir,
    fastDisk: true,
  });
  kubectl = new Kubectl(cluster);
  outside = await cluster.addOutsideHost('203.0.113.10');
  await kubectl.create(
    aPolicy('deny', { podSelector: { matchLabels: FENCED }, policyTypes: ['Ingress', 'Egress'] }),
    podOn('kimo', 'first', { container: { command: ['nc', '-ll', '-p', '8080', '-e', 'cat'] } }),
    podOn('kimo-2', 'second'),
    podOn('kimo-3', 'third'),
    aService('second'),
  );
  await Promise.all(['first', 'second', 'third'].map((name) => kubectl.waitForPodIp(name)));
  held = hostResourcesOf(dir, cluster.nodes);
}, INSTALL_MS);

afterAll(async () => {
  await cluster?.stop();
  rmSync(scratch, { recursive: true, force: true });
});

describe('three nodes', () => {
  it.concurrent('route between pods, to Services and to an outside host, and serve every NodePort', async () => {
    const targets = {
      first: `${await kubectl.waitForPodIp('first')} 8080`,
      outside: `${outside.address} 80`,
      service: `${(await kubectl.service('second')).clusterIP} 8080`,
    };
    await waitFor('every target', async () => (await kubectl.reachable('third', targets)).length === 3);
    // The kernel completes a handshake before the outside host's process logs it.
    await waitFor('the connection to be logged', () => outside.connections().length > 0);
    expect(outside.connections()).toContainEqual({ from: await kubectl.waitForPodIp('third'), port: 80 });
    for (const node of cluster.nodes.keys()) await waitFor('the NodePort', () => nodePortAnswers(node, 'second'));
  });

  it.concurrent('all get an image that another process loads', async () => {
    const archive = await packBuiltInImages(readFileSync(whichOrThrow('busybox', cluster.path)), ['sh'], goArch());
    const renamed = archive.toString('latin1').replaceAll(/(pause|demo|demo-setuid):dev/g, '$1:alt');
    writeFileSync(join(scratch, 'image.tar'), renamed, 'latin1');
    const images = await NodeImages.open(dir);
    await images?.import(() => readFileSync(join(scratch, 'image.tar')));
    await images?.tag('kimo.local/demo:alt', 'kimo.local/mine:1');
    const ctr = ['ctr', '--namespace=k8s.io', 'images'];
    for (const { name } of cluster.nodes) {
      expect(await cluster.runOnNode([...ctr, 'list', '--quiet'], name)).toContain('kimo.local/mine:1');
    }
    await cluster.runOnNode([...ctr, 'remove', 'kimo.local/mine:1'], 'kimo-3');
    const listed = (await images?.list())?.map(({ name }) => name);
    expect(listed).toContain('kimo.local/demo:alt');
    expect(listed).not.toContain('kimo.local/mine:1');
  });

  it.concurrent("limit a pod's processes", async () => {
    const script = `(for i in $(seq ${POD_PIDS_LIMIT + 100}); do sleep 600 & echo $i >/dev/termination-log; done)`;
    await kubectl.create(
      aPod('forker', {
        container: { command: ['sh', '-c', script] },
        spec: { nodeName: 'kimo-2', restartPolicy: 'Never' },
      }),
    );
    const { message } = await waitFor(
      'the pod to end',
      async () => (await kubectl.get<Pod>('pod', 'forker')).status?.containerStatuses?.[0]?.state?.terminated,
    );
    expect(await kubectl.run(['logs', 'forker'])).toContain("can't fork");
    expect(Number(message)).toBeGreaterThan(POD_PIDS_LIMIT - 20);
    expect(Number(message)).toBeLessThan(POD_PIDS_LIMIT);
  });

  it.concurrent('on request fence a new pod late, keep its early connection open, and let it ping', async () => {
    const echo = await kubectl.waitForPodIp('first');
    const command = ['sh', '-c', `while :; do date +%s; sleep 1; done | nc ${echo} 8080`];
    const securityContext = { capabilities: { add: ['NET_RAW'] } };
    await kubectl.create(podOn('kimo-2', 'early', { labels: FENCED, container: { command, securityContext } }));
    await kubectl.waitForPodIp('early');
    await waitFor('the fence', async () => (await kubectl.reachable('early', { echo: `${echo} 8080` })).length === 0);
    const fencedAt = Date.now() / 1000;
    await waitFor('a later echo', async () => Number(await kubectl.run(['logs', '--tail=1', 'early'])) > fencedAt);
    expect(await kubectl.sh('early', `ping -c 1 ${echo}`)).toContain('1 packets received');
  });
});

describe('losing nodes', () => {
  it('a drain evicts the pods of one node', async () => {
    await cluster.drainNode('kimo-3');
    expect(await kubectl.run(['get', 'pods', '-o=name', '--field-selector=spec.nodeName=kimo-3'])).toBe('');
    expect((await kubectl.get<KubeNode>('node', 'kimo-3')).spec?.unschedulable).toBe(true);
  });

  it('a killed node, even the first, goes silent and is marked unreachable, while the rest work on', async () => {
    const first = `${await kubectl.waitForPodIp('first')} 8080`;
    await Promise.all(['kimo', 'kimo-3'].map((name) => cluster.killNode(name)));
    const answers = await Promise.all([0, 2].map((node) => nodePortAnswers(node, 'second')));
    expect(answers).toEqual([false, false]);
    await waitFor('the NodePort', () => nodePortAnswers(1, 'second'));
    expect(await kubectl.reachable('second', { first, outside: `${outside.address} 80` })).toEqual(['outside']);
    await expect(cluster.runOnNode(['true'])).rejects.toThrow('no running node kimo.');
    await cluster.importImage(join(scratch, 'image.tar'));

    const readiness = ['get', 'nodes', '-o=jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}'];
    await waitFor('the nodes to be marked', async () => (await kubectl.run(readiness)) === 'Unknown True Unknown');
  });
});

it('leaves nothing on the host, of live nodes or of killed ones', async () => {
  expect(held.links).toHaveLength(3);
  expect(new Set(held.cgroups.map((cgroup) => cgroup.split('/').at(-1))).size).toBe(3);
  await cluster.stop();
  expect(stillPresent(held)).toEqual({ processes: [], cgroups: [], links: [] });
  expect(existsSync(dir)).toBe(false);
  expect(await snapshotHostState(cluster.path)).toEqual(hostBefore);
});
