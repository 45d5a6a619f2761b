import { DEMO_IMAGE } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { type CheckSpec, currentCondition } from '@kimo/crd';
import { isCheckInstance, LABELS } from '@kimo/domain';
import { CONFIG_MAPS, Informer, LEASES, requestCheck, RESOURCE_QUOTAS, REVISIONS } from '@kimo/kube';
import { eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { CheckDriver } from './check-driver';

const AT_ONCE = 5;
const kimo = useKimo({ replicas: { 'check-controller': 2 }, env: { KIMO_CHECKS_AT_ONCE: String(AT_ONCE) } });
const checks = new CheckDriver(kimo);

// Simulated nodes run no program. A missing image ends a check at once, and any other solver stays running.
const ENDS_AT_ONCE: CheckSpec = { image: 'missing' };
const KEEPS_RUNNING: CheckSpec = { image: DEMO_IMAGE, timeout: '1h' };

const checked = (check: CheckSpec, more: TemplateOverrides = {}): TemplateOverrides => ({
  flagSecretRef: { name: 'flag' },
  ...more,
  container: { flag: { env: 'FLAG' }, ...more.container },
  check,
});
const apply = (name: string, spec: TemplateOverrides): Promise<unknown> => kimo.template(name, spec, { wait: false });

beforeAll(() => kimo.secret('flag', 'ctf{base}'));

afterEach(async () => {
  await kimo.kubectl([
    'delete',
    '--raw',
    `/apis/kimo.kimo.io/v1alpha1/namespaces/${kimo.stack.namespace}/challengetemplates`,
  ]);
  await checks.expectNoChecksLeft();
});

it('answers each request with a check that started after it, and repeats a check with `every`', async () => {
  await apply('asked', checked(ENDS_AT_ONCE));
  const first = await checks.result('asked');
  const template = await checks.template('asked');
  const numbers = await Promise.all([1, 2, 3].map(() => requestCheck(kimo.api(LEASES), template)));
  expect(numbers.sort()).toEqual([1, 2, 3]);
  const answer = await checks.checkNow('asked');
  expect([first.requestCount, answer.requestCount]).toEqual([0, 4]);

  await checks.edit('asked', { check: { every: '100ms' } });
  const repeated = await checks.result('asked', await checks.result('asked', answer));
  expect(repeated).toMatchObject({ requestCount: 4, solverDigest: first.solverDigest });
});

it('checks a changed solver again without outdating instances, and forgets the result with the solver', async () => {
  const files = [{ path: '/solve.py', configMapKeyRef: { name: 'solver', key: 'script' } }];
  await kimo.template('edited', checked({ ...ENDS_AT_ONCE, files }));
  const red = kimo.as({ team: 'red' });
  const { name } = await red.start('edited');
  const first = await checks.result('edited');
  expect(first.message).toContain('no ConfigMap solver with the key script');

  await kimo.api(CONFIG_MAPS).create({ metadata: { name: 'solver' }, data: { script: 'print()' } });
  const second = await checks.result('edited', first);
  expect(second).toMatchObject({ revision: first.revision, message: expect.stringContaining('ImagePullBackOff') });
  expect((await red.get<InstanceView>(`/instances/${name}`)).body.outdated).toBe(false);

  await checks.edit('edited', { check: null });
  await eventually(async () => {
    const { status } = await checks.template('edited');
    expect([status?.check, status?.conditions?.map(({ type }) => type)]).toEqual([undefined, ['Ready']]);
  });
});

it("hides a check's instance, which runs outside the round and takes no slot, spare or public address", async () => {
  const schedule = { startAt: '2099-01-01T00:00:00Z', endAt: '2099-01-02T00:00:00Z' };
  await kimo.sets.create({ metadata: { name: 'later' }, spec: { challenges: ['closed'], schedule } });
  await apply('closed', checked(KEEPS_RUNNING));
  await kimo.template('capped', checked(KEEPS_RUNNING, { maxInstances: 1 }));
  await kimo.template('shared', checked(KEEPS_RUNNING, { instanceMode: 'shared' }));
  const hidden = await Promise.all(['closed', 'capped', 'shared'].map((name) => checks.runningSolver(name)));

  const blue = kimo.as({ team: 'blue' });
  const started = [await blue.start('capped'), await blue.start('shared')].map(({ name }) => name).sort();
  const { body } = await blue.get<{ items: InstanceView[] }>('/instances');
  expect(body.items.map(({ name }) => name).sort()).toEqual(started);
  for (const name of hidden) {
    expect(started).not.toContain(name);
    expect((await blue.get(`/instances/${name}`)).status).toBe(404);
    const { status } = await until(() => kimo.instances.get(name));
    expect([status?.phase, status?.sequence, status?.flagDigest]).toEqual(['Running', undefined, undefined]);
    const services = await kimo.services.list({ labelSelector: `${LABELS.instance}=${name}` });
    expect(services.map(({ spec }) => [spec?.type, spec?.clusterIP])).toEqual([
      ['ClusterIP', status?.endpoints?.[0]?.host],
    ]);
  }
  await eventually(async () => expect((await checks.template('capped')).status?.instanceCount).toBe(1));
});

it('gives up a check when a player needs its room, and runs it again afterwards', async () => {
  await until(async () => (await kimo.pods.list()).length === 0);
  await kimo.template('plain');
  await apply('slow', checked(KEEPS_RUNNING));
  await checks.runningSolver('slow');
  const quotas = kimo.api(RESOURCE_QUOTAS);
  const quota = await quotas.create({ metadata: { name: 'room' }, spec: { hard: { pods: '2' } } });
  await until(async () => (await quotas.get('room'))?.status?.used?.pods === '2');

  const green = kimo.as({ team: 'green' });
  const { name } = await green.start('plain');
  await eventually(async () =>
    expect((await green.get<InstanceView>(`/instances/${name}`)).body.phase).toBe('Running'),
  );
  // The check's instance fits beside the player's, and its solver does not.
  expect(await checks.result('slow')).toMatchObject({ result: 'Error', message: expect.stringContaining('quota') });
  await quotas.delete(quota);
});

it("keeps a gate's last good revision and its copies through a later failure and many broken edits", async () => {
  const configMaps = kimo.api(CONFIG_MAPS);
  await configMaps.create({ metadata: { name: 'app' }, data: { conf: 'good' } });
  const files = [{ path: '/app.conf', configMapKeyRef: { name: 'app', key: 'conf' } }];
  await apply('gated', checked({ ...ENDS_AT_ONCE, gate: true }, { container: { files } }));
  const { revision } = await checks.result('gated');
  // No solver can pass on a simulated node, so the test records the pass.
  const passed = { status: { check: { result: 'Passed', passedRevision: revision } } };
  await kimo.kubectl(['patch', 'ctpl', 'gated', '--subresource=status', '--type=merge', '-p', JSON.stringify(passed)]);
  await until(async () => (await checks.template('gated')).status?.ready);
  expect(await checks.checkNow('gated')).toMatchObject({ result: 'Error', passedRevision: revision });

  for (let edit = 1; edit <= 12; edit++) {
    const source = await until(() => configMaps.get('app'));
    const before = (await checks.template('gated')).status?.checkTarget?.revision;
    await configMaps.patch(source, { data: { conf: `broken ${edit}` } });
    await until(async () => (await checks.template('gated')).status?.checkTarget?.revision !== before);
  }
  await kimo.kubectl(['delete', 'configmap', 'app']);
  await eventually(async () => {
    const template = await checks.template('gated');
    expect(template.status).toMatchObject({
      ready: true,
      revision,
      message: expect.stringContaining('does not exist'),
    });
    expect(currentCondition(template, 'Ready')?.reason).toBe('HeldBack');
    expect(await kimo.api(REVISIONS).list({ labelSelector: `${LABELS.challenge}=gated` })).toHaveLength(11);
  });
  const copies = await configMaps.list({ labelSelector: `${LABELS.challenge}=gated` });
  expect(copies.map(({ data }) => data?.conf)).toContain('good');
});

it('checks 100 templates a few at a time, each once over two replicas, while a player starts', async () => {
  const informer = new Informer(kimo.instances);
  const started: string[] = [];
  let mostAtOnce = 0;
  informer.onChange((instance, { before }) => {
    if (!before && isCheckInstance(instance)) started.push(instance.spec.templateRef);
    mostAtOnce = Math.max(mostAtOnce, informer.list().filter(isCheckInstance).length);
  });
  const watching = new AbortController();
  void informer.run(watching.signal);
  try {
    await informer.synced;
    await kimo.template('plain');
    const names = Array.from({ length: 100 }, (_, index) => `many-${index}`).sort();
    await Promise.all(names.map((name) => apply(name, checked(ENDS_AT_ONCE))));
    await until(() => started.length >= AT_ONCE);
    expect((await kimo.as({ team: 'gold' }).start('plain')).phase).toBe('Running');
    expect(started.length).toBeLessThan(names.length);

    for (const name of names) await checks.result(name);
    await checks.expectNoChecksLeft();
    expect([started.sort(), mostAtOnce]).toEqual([names, AT_ONCE]);
    const metrics = await Promise.all(kimo.stack.replicas('check-controller').map((replica) => replica.metrics()));
    const reported = metrics.map((text) => text.match(/^kimo_check_result\{.*"Error".* 1$/gm)?.length ?? 0);
    expect([reported.every((count) => count > 0), reported.reduce((a, b) => a + b)]).toEqual([true, 100]);
  } finally {
    watching.abort();
  }
}, 300_000);
