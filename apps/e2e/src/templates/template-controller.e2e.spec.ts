import type { InstanceView } from '@kimo/contracts';
import { currentCondition } from '@kimo/crd';
import { LABELS, quantityValue } from '@kimo/domain';
import { CONFIG_MAPS, NODES } from '@kimo/kube';
import { toTimestamp } from '@kimo/primitives';
import { eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { BASE_IMAGE, type Files, useChallengeFolders } from '../cli/challenge-folders';
import { REGISTRY_LOGIN, TestRegistry } from '../cli/test-registry';
import { namesOf, PoolDriver } from '../pools/pool-driver';
import { LONG_PROBE_TIMEOUT } from '../workloads/containers';

const kimo = useKimo({ nodes: 2, replicas: { 'template-controller': 2 }, env: LONG_PROBE_TIMEOUT });
const pools = new PoolDriver(kimo);
const folders = useChallengeFolders();

const viewOf = async (name: string): Promise<InstanceView> =>
  (await kimo.admin.get<InstanceView>(`/instances/${name}`)).body;
const onNode = (index: number): TemplateOverrides => ({
  nodeSelector: { 'kubernetes.io/hostname': kimo.cluster.nodes[index]?.name ?? '' },
});

it('a changed ConfigMap replaces spares, and reaches a live instance only at its reset', async () => {
  const pageOf = async ({ endpoints }: InstanceView): Promise<string> =>
    (await fetch(`${endpoints[0]?.url}/`, { headers: { connection: 'close' } })).text();
  const page = await kimo.api(CONFIG_MAPS).create({ metadata: { name: 'page' }, data: { 'index.html': 'v1' } });
  const files = [{ path: '/www/index.html', configMapKeyRef: { name: 'page', key: 'index.html' } }];
  await kimo.template('page', { pool: { size: 1 }, container: { files } });
  const early = await kimo.as({ team: 'early' }).start('page');
  const staleSpares = await pools.waitUntilFull('page', 1, [early.name]);
  expect([await pageOf(early), early.outdated]).toEqual(['v1', false]);

  await kimo.api(CONFIG_MAPS).patch(page, { data: { 'index.html': 'v2' } });
  await until(async () => (await viewOf(early.name)).outdated);
  const oldPod = await kimo.podOf(early.name);
  await kimo.pods.delete(oldPod);
  const [spare] = await pools.waitUntilFull('page', 1, staleSpares);
  const late = await pools.requestStart('late', 'page');
  expect([late.name, await pageOf(late), late.outdated]).toEqual([spare, 'v2', false]);

  // A pod that Kubernetes replaces still gets the content of its instance's revision.
  expect(await kimo.exec(await kimo.podOf(early.name), 'cat /www/index.html')).toBe('v1');
  await kimo.admin.post(`/instances/${early.name}/reset`);
  await eventually(async () =>
    expect([await pageOf(early), (await viewOf(early.name)).outdated]).toEqual(['v2', false]),
  );
  await kimo.kubectl(['delete', 'ctpl', 'page']);
});

describe('prePull', () => {
  let registry: TestRegistry;
  const imageNamed = (name: string): string => `${registry.host}/ctf/${name}:1`;
  const conditionOf = async (name: string): Promise<{ reason?: string; message?: string } | undefined> =>
    currentCondition(await until(() => kimo.templates.get(name)), 'ImagesPulled');

  async function push(name: string, files: Files): Promise<void> {
    await folders.buildah('build', `--tag=${imageNamed(name)}`, folders.write(name, files));
    await folders.buildah('push', '--tls-verify=false', imageNamed(name));
  }

  beforeAll(async () => {
    registry = await TestRegistry.start(folders, kimo.cluster, { isPrivate: true });
    await push('web', { Dockerfile: `FROM ${BASE_IMAGE}\nUSER root\nENTRYPOINT ["sh", "-c", "exit 7"]\n` });
    await push('bare', { Dockerfile: 'FROM scratch\nCOPY note /\n', note: 'no shell' });
    const { username, password } = REGISTRY_LOGIN;
    await kimo.kubectl([
      ...['create', 'secret', 'docker-registry', 'login', `--docker-server=${registry.host}`],
      ...[`--docker-username=${username}`, `--docker-password=${password}`],
    ]);
  });
  afterAll(() => registry?.stop());

  it('pulls private images before their round, runs none of their code, and reports one that is missing', async () => {
    const schedule = { startAt: toTimestamp(Date.now() + 3_600_000) };
    await kimo.sets.create({ metadata: { name: 'later' }, spec: { challenges: ['pulled'], schedule } });
    const bare = { name: 'bare', image: imageNamed('bare') };
    await kimo.template('pulled', {
      prePull: true,
      imagePullSecrets: [{ name: 'login' }],
      container: { image: imageNamed('web') },
      companions: [bare, { name: 'bot', image: imageNamed('typo') }],
    });
    await eventually(async () => expect((await conditionOf('pulled'))?.message).toContain('typo:1 cannot be pulled'));

    // The missing image keeps the pod, so that it can be inspected. The default-deny policy must select it.
    const { key } = (await kimo.policies.get('kimo-default-deny'))?.spec?.podSelector?.matchExpressions?.[0] ?? {};
    await eventually(async () => {
      const [pod] = await kimo.pods.list({ labelSelector: `${LABELS.prePull},${key}` });
      const exitCodes = pod?.status?.containerStatuses?.map(({ state }) => state?.terminated?.exitCode);
      expect(exitCodes).toEqual([0, 0, undefined]);
    });
    expect(registry.log('node')).toMatch(/"GET \/v2\/ctf\/bare\/blobs\/\S+ HTTP\/1.1" 200/);

    await pools.edit('ctpl', 'pulled', { companions: [bare] });
    await eventually(async () => expect(await conditionOf('pulled')).toMatchObject({ reason: 'Pulled' }));
    expect((await kimo.templates.get('pulled'))?.status?.prePull).toMatchObject({ nodes: 2, pulled: 2 });
    await eventually(async () => expect(await kimo.pods.list({ labelSelector: LABELS.prePull })).toEqual([]));
  });

  it('leaves the images on every node, so that a start asks the registry for nothing', async () => {
    const requests = (): number => registry.log('node').match(/ \/v2\//g)?.length ?? 0;
    const before = requests();
    const container = { image: imageNamed('web'), command: ['httpd', '-f', '-p', '8080'] };
    const starts = [0, 1].map(async (index) => {
      await kimo.template(`warm-${index}`, { container, imagePullSecrets: [{ name: 'login' }], ...onNode(index) });
      expect(await kimo.as({ team: 'red' }).start(`warm-${index}`)).toMatchObject({ phase: 'Running' });
    });
    await Promise.all(starts);
    expect(requests()).toBe(before);
  });
});

describe('on a full node', () => {
  let spares: string[];
  let first: InstanceView;
  const waitUntilUnschedulable = (name: string): Promise<boolean> =>
    until(async () => (await viewOf(name)).reason === 'Unschedulable');

  /** A template that asks for this share of the first node's memory. */
  async function sized(share: number): Promise<TemplateOverrides> {
    const [node] = await kimo.api(NODES).list();
    const memory = Math.floor(quantityValue(node?.status?.allocatable?.memory ?? 0) * share);
    return { ...onNode(0), container: { resources: { requests: { memory } } } };
  }

  beforeAll(async () => {
    await kimo.template('pooled', { ...(await sized(0.22)), pool: { size: 4 } });
    for (const [name, share] of Object.entries({ small: 0.2, large: 0.85, oversized: 1.1 }))
      await kimo.template(name, await sized(share));
    spares = await pools.waitUntilFull('pooled', 4);
  });

  it('one spare yields to a player who needs its room, and none to a pod that fits no node', async () => {
    await waitUntilUnschedulable((await pools.requestStart('greedy', 'oversized')).name);
    first = await kimo.as({ team: 'first' }).start('small');
    const left = namesOf(await pools.spares('pooled'));
    expect(spares.filter((name) => left.includes(name))).toHaveLength(3);
    // Nobody who could be served waits now, so the pool tries to refill.
    await until(async () => (await pools.spares('pooled')).some(({ status }) => status?.reason === 'Unschedulable'));
  });

  it('no spare is made while a player waits, and the pool refills afterwards', async () => {
    const { name } = await pools.requestStart('second', 'large');
    await waitUntilUnschedulable(name);
    // The first player is in the way, so the running spares' room would not help yet.
    const kept = await pools.waitUntilFull('pooled', 3);
    // A pool on the other node is not held back.
    await kimo.template('elsewhere', { ...onNode(1), pool: { size: 1 } });
    await pools.waitUntilFull('elsewhere', 1);
    expect(namesOf(await pools.spares('pooled'))).toEqual(kept);

    await kimo.admin.delete(`/instances/${first.name}`);
    await until(async () => (await viewOf(name)).phase === 'Running');
    expect(namesOf(await pools.spares('pooled')).filter((spare) => kept.includes(spare))).toEqual([]);
    await kimo.admin.delete(`/instances/${name}`);
    await pools.waitUntilFull('pooled', 4);
  });
});
