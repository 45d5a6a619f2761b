import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { KubeClient, type Pod, PODS } from '@kimo/kube';
import { GATEWAY_API_CRDS, startCluster, SIMULATED_READY_ANNOTATION, waitFor, type Cluster } from '../index';
import { findProcessesByCommandLine } from '../testing/host-state';
import { aPod, Kubectl } from '../testing/kubectl';

const scratch = mkdtempSync(join(tmpdir(), 'kimo-simulated-'));
const dir = join(scratch, 'cluster');
let cluster: Cluster;
let kubectl: Kubectl;

// What an API server leaves if it dies between the two writes of a deletion.
const HALF_DELETED_POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: {
    name: 'half-deleted',
    namespace: 'default',
    uid: '24f18e70-bf7f-4d1e-8cb0-d5af0ade7c4c',
    deletionTimestamp: '2026-01-01T00:00:00Z',
    deletionGracePeriodSeconds: 0,
  },
  spec: { nodeName: 'simulated-1', containers: [{ name: 'main', image: 'kimo.local/web:1' }] },
  status: { phase: 'Running' },
};

beforeAll(async () => {
  cluster = await startCluster({
    nodes: 'simulated',
    dir,
    manifests: GATEWAY_API_CRDS,
    etcdSeed: { '/registry/pods/default/half-deleted': HALF_DELETED_POD },
    auditLog: true,
    fastDisk: true,
  });
  kubectl = new Kubectl(cluster);
}, 900_000);

afterAll(async () => {
  await cluster?.stop();
  rmSync(scratch, { recursive: true });
});

const untilReady = (name: string, status: string): Promise<boolean> =>
  waitFor(`Ready=${status}`, async () =>
    (await kubectl.get<Pod>('pod', name)).status?.conditions?.some(
      (condition) => condition.type === 'Ready' && condition.status === status,
    ),
  );

describe('a simulated cluster', () => {
  it('runs a pod, turns it unready while it is annotated, and finishes its deletion', async () => {
    await kubectl.create(aPod('web'));
    expect(await kubectl.waitForPodIp('web')).toMatch(/^10\.244\./);
    await kubectl.run(['annotate', 'pod', 'web', `${SIMULATED_READY_ANNOTATION}=false`]);
    await untilReady('web', 'False');
    await kubectl.run(['annotate', 'pod', 'web', `${SIMULATED_READY_ANNOTATION}-`]);
    await untilReady('web', 'True');
    await kubectl.run(['delete', 'pod', 'web']);
  });

  it('finishes a deletion that a crash of the API server interrupted', async () => {
    await kubectl.run(['wait', '--for=delete', '--timeout=60s', 'pod/half-deleted']);
    expect(await kubectl.run(['get', 'pods'])).not.toContain('half-deleted');
  });

  it('leaves a pod with a missing image pending', async () => {
    await kubectl.create(aPod('broken', { container: { image: 'kimo.local/missing:1' } }));
    await untilReady('broken', 'False');
    expect((await kubectl.get<Pod>('pod', 'broken')).status).toMatchObject({
      phase: 'Pending',
      containerStatuses: [{ state: { waiting: { reason: 'ImagePullBackOff' } } }],
    });
  });

  it('collects what a custom resource owned', async () => {
    const owner = { apiVersion: 'gateway.networking.k8s.io/v1', kind: 'HTTPRoute' };
    await kubectl.create({ ...owner, metadata: { name: 'owner' } });
    const { uid } = (await kubectl.get<Pod>('httproute', 'owner')).metadata;
    const metadata = { name: 'owned', ownerReferences: [{ ...owner, name: 'owner', uid }] };
    await kubectl.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata });
    await kubectl.run(['delete', 'httproute', 'owner']);
    await waitFor('the collector', async () => !(await kubectl.run(['get', 'configmaps'])).includes('owned'));
  });

  it("applies RBAC to a ServiceAccount's token, and audits only such requests", async () => {
    const token = (await kubectl.run(['create', 'token', 'default'])).trim();
    await expect(kubectl.run([`--token=${token}`, 'get', 'secrets'])).rejects.toThrow('Forbidden');
    const log = (): string => readFileSync(cluster.auditLog ?? '', 'utf8');
    await waitFor('the audit log', () => log().includes('"resource":"secrets"'));
    expect(new Set(log().match(/(?<="username":")[^"]+/g))).toEqual(new Set(['system:serviceaccount:default:default']));
  });

  it('forgets old versions on compaction, and runs pods again after a restart', async () => {
    const client = KubeClient.fromFile(cluster.kubeconfig);
    const { resourceVersion } = (await client.api(PODS, 'default').get('broken'))?.metadata ?? {};
    await cluster.compactEtcd();
    await cluster.restartApiServer();
    const query = { resourceVersion, resourceVersionMatch: 'Exact' };
    await expect(client.json({ method: 'GET', path: '/api/v1/pods', query })).rejects.toMatchObject({ status: 410 });
    client.close();
    await kubectl.create(aPod('later'));
    await untilReady('later', 'True');
  });

  it('leaves no process and no file at stop', async () => {
    expect(findProcessesByCommandLine(dir)).not.toEqual([]);
    await cluster.stop();
    expect([findProcessesByCommandLine(dir), existsSync(dir)]).toEqual([[], false]);
  });
});
