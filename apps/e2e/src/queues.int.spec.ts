import type { InstanceView } from '@kimo/contracts';
import { RESOURCE_QUOTAS } from '@kimo/kube';
import { eventually, until, useKimo } from '@kimo/testing';

// The API server's own Service takes none of these six NodePorts.
const kimo = useKimo({ cluster: { nodePortRange: '30000-30005' } });

const viewOf = async (name: string): Promise<InstanceView> =>
  (await kimo.admin.get<InstanceView>(`/instances/${name}`)).body;
const stop = (name: string): Promise<unknown> => kimo.admin.delete(`/instances/${name}`);
const waitForView = (name: string, expected: Partial<InstanceView>): Promise<void> =>
  eventually(async () => expect(await viewOf(name)).toMatchObject(expected));

async function startAndWaitFor(team: string, template: string, expected: Partial<InstanceView>): Promise<string> {
  const { name } = (await kimo.as({ team }).post<InstanceView>('/instances', { template })).body;
  await waitForView(name, expected);
  return name;
}

/** While `holder` uses all capacity, two more instances queue. They must start in order as capacity is freed. */
async function expectServedInOrder(holder: string, template: string, reason: string): Promise<void> {
  const first = await startAndWaitFor('first', template, { phase: 'Pending', reason, queuePosition: 1, endpoints: [] });
  const second = await startAndWaitFor('second', template, { phase: 'Pending', reason, queuePosition: 2 });
  const stream = await kimo.as({ team: 'second' }).events<InstanceView>();
  await stop(holder);
  await waitForView(first, { phase: 'Running', queuePosition: null });
  await stream.next(({ data }) => data.name === second && data.queuePosition === 1);
  stream.close();
  await waitForView(second, { phase: 'Pending', queuePosition: 1 });
  await stop(first);
  await waitForView(second, { phase: 'Running' });
}

afterEach(async () => {
  await kimo.kubectl(['delete', 'cinst,resourcequotas', '--all']);
});

it('serves the queue of a capped template in order', async () => {
  await kimo.template('capped', { maxInstances: 1 });
  await expectServedInOrder(await startAndWaitFor('holder', 'capped', { phase: 'Running' }), 'capped', 'AtCapacity');
});

it('fails an instance that waits past queueTimeout, and lets it count toward nothing', async () => {
  await kimo.template('hopeless', { maxInstances: 1, queueTimeout: '5s' });
  const holder = await startAndWaitFor('holder', 'hopeless', { phase: 'Running' });
  const failed = await startAndWaitFor('first', 'hopeless', { phase: 'Failed', reason: 'QueueTimeout' });
  await eventually(() => expect(kimo.webhook.kindsOf(failed)).toEqual(['pending', 'failed']));
  await stop(holder);
  // The holder may take longer to go than the next instance may queue.
  await until(async () => !(await kimo.instances.get(holder)));
  await startAndWaitFor('second', 'hopeless', { phase: 'Running' });
});

it('counts instances that started before the cap, and frees the slot of an instance that failed', async () => {
  await kimo.template('tightened');
  const holder = await startAndWaitFor('holder', 'tightened', { phase: 'Running' });
  const broken = { maxInstances: 1, startTimeout: '2s', container: { image: 'missing' } };
  await kimo.kubectl(['patch', 'ctpl', 'tightened', '--type=merge', '-p', JSON.stringify({ spec: broken })]);
  const first = await startAndWaitFor('first', 'tightened', { reason: 'AtCapacity' });
  const second = await startAndWaitFor('second', 'tightened', { queuePosition: 2 });
  await stop(holder);
  for (const name of [first, second])
    await eventually(() => expect(kimo.webhook.kindsOf(name)).toEqual(['pending', 'creating', 'failed']));
});

it('serves the queue for NodePorts in order', async () => {
  const ports = [1, 2, 3, 4].map((n) => ({ name: `p${n}`, containerPort: 8000 + n, expose: true }));
  await kimo.template('wide', { container: { ports } });
  await expectServedInOrder(await startAndWaitFor('holder', 'wide', { phase: 'Running' }), 'wide', 'NoFreePort');
});

it('takes a NodePort from a spare that has one, and leaves the other pools alone', async () => {
  const ports = [1, 2, 3, 4].map((n) => ({ name: `p${n}`, containerPort: 8000 + n, expose: true }));
  const sparesOf = async (template: string): Promise<string[]> =>
    (await kimo.instances.list())
      .filter(({ spec, status }) => spec.templateRef === template && status?.phase === 'Running')
      .map(({ metadata }) => metadata.name);
  await kimo.template('hog', { pool: { size: 1 }, container: { ports } });
  await until(async () => (await sparesOf('hog'))[0]);
  // The newest spare is evicted first, but only among the spares that hold a NodePort.
  await kimo.template('portless', { pool: { size: 1 }, container: { ports: [] } });
  const bystander = await until(async () => (await sparesOf('portless'))[0]);
  await kimo.template('needy', { container: { ports } });

  await startAndWaitFor('first', 'needy', { phase: 'Running' });
  expect(await sparesOf('portless')).toEqual([bystander]);
  await kimo.kubectl(['delete', 'ctpl', 'hog', 'portless']);
});

describe('under a ResourceQuota', () => {
  async function limit(hard: Record<string, string>): Promise<void> {
    const quotas = kimo.api(RESOURCE_QUOTAS);
    await quotas.create({ metadata: { name: 'room' }, spec: { hard } });
    await until(async () => Object.keys((await quotas.get('room'))?.status?.used ?? {}).length > 0);
  }

  it.each(['pods', 'services', 'count/deployments.apps'])('serves the queue for %s in order', async (resource) => {
    const template = `for-${resource.replace(/\W/g, '-')}`;
    await kimo.template(template);
    await limit({ [resource]: '1' });
    await expectServedInOrder(
      await startAndWaitFor('holder', template, { phase: 'Running' }),
      template,
      'ResourceQuota',
    );
  });

  it('lets an instance that needs no NodePort pass an instance that waits for the NodePort quota', async () => {
    await Promise.all([kimo.template('public'), kimo.template('private', { container: { ports: [] } })]);
    await limit({ 'services.nodeports': '1' });
    await startAndWaitFor('holder', 'public', { phase: 'Running' });
    await startAndWaitFor('first', 'public', { phase: 'Pending', reason: 'NoFreePort' });
    await startAndWaitFor('second', 'private', { phase: 'Running' });
  });

  it('fails an instance that can never fit, instead of letting it block the rest', async () => {
    await Promise.all([
      kimo.template('huge', { container: { resources: { limits: { memory: '64Gi' } } } }),
      kimo.template('small'),
    ]);
    await limit({ 'limits.memory': '1Gi' });
    await startAndWaitFor('first', 'huge', { phase: 'Failed', reason: 'TooLarge' });
    await startAndWaitFor('second', 'small', { phase: 'Running' });
  });
});
