import type { AdminTemplateView, InstanceView } from '@kimo/contracts';
import { NODES, type Pod, REPLICA_SETS, RESOURCE_QUOTAS } from '@kimo/kube';
import { eventually, until, useKimo } from '@kimo/testing';
import { instanceSelector } from './containers';

const kimo = useKimo({ env: { KIMO_ALLOWED_EXCEPTIONS: 'root' } });

const AUTOSCALER_ANNOTATIONS = {
  'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false',
  'karpenter.sh/do-not-disrupt': 'true',
};

const podsOf = (name: string): Promise<Pod[]> => kimo.pods.list(instanceSelector(name));
const podNamesOf = async (name: string): Promise<string[]> => (await podsOf(name)).map(({ metadata }) => metadata.name);
const patch = (kind: string, name: string, body: object, ...flags: string[]): Promise<string> =>
  kimo.kubectl(['patch', kind, name, '--type=merge', '-p', JSON.stringify(body), ...flags]);
const reset = async (name: string): Promise<InstanceView> =>
  (await kimo.admin.post<InstanceView>(`/instances/${name}/reset?wait=120s`)).body;
const request = async (team: string, template: string): Promise<string> =>
  (await kimo.as({ team }).post<InstanceView>('/instances', { template })).body.name;

function waitForView(name: string, expected: Partial<InstanceView>): Promise<InstanceView> {
  return eventually(async () => {
    const { body } = await kimo.admin.get<InstanceView>(`/instances/${name}`);
    expect(body).toMatchObject(expected);
    return body;
  });
}

/** Waits for the instance's `running` event after its nth reset, and gives the events from that reset on. */
function eventsSinceReset(name: string, nth = 1): Promise<string[]> {
  return until(() => {
    const kinds = kimo.webhook.kindsOf(name);
    return kinds.filter((kind) => kind === 'reset').length === nth && kinds.at(-1) === 'running'
      ? kinds.slice(kinds.lastIndexOf('reset'))
      : undefined;
  });
}

describe('with room for all', () => {
  /** Makes the instance's pod stay in Terminating once it is deleted. Returns the function that lets the pod go. */
  async function holdPodOf(name: string): Promise<() => Promise<unknown>> {
    const pod = (await kimo.podOf(name)).metadata.name;
    await patch('pod', pod, { metadata: { finalizers: ['test.kimo.io/held'] } });
    return () => patch('pod', pod, { metadata: { finalizers: null } });
  }

  it.concurrent('resets an instance whose pod is stuck in Terminating', async () => {
    await kimo.template('stuck');
    const { name, endpoints } = await kimo.as({ team: 'stuck' }).start('stuck');
    const letGo = await holdPodOf(name);
    expect(await reset(name)).toMatchObject({ phase: 'Running', endpoints });
    expect(await podsOf(name)).toHaveLength(2);
    await letGo();
  });

  it.concurrent('gives the slot of an instance whose pod is stuck in Terminating to the next', async () => {
    await kimo.template('capped', { maxInstances: 1 });
    const { name } = await kimo.as({ team: 'holder' }).start('capped');
    const letGo = await holdPodOf(name);
    const next = await request('next', 'capped');
    await waitForView(next, { reason: 'AtCapacity' });
    await kimo.admin.delete(`/instances/${name}`);
    await waitForView(next, { phase: 'Running' });
    await until(async () => !(await kimo.instances.get(name)));
    await letGo();
    await eventually(async () => expect(await kimo.leftovers(name)).toEqual([]));
  });

  it.concurrent("annotates an owned instance's pod for autoscalers from the start", async () => {
    await kimo.template('cold');
    const { name } = await kimo.as({ team: 'cold' }).start('cold');
    const [deployment] = await kimo.deployments.list(instanceSelector(name));
    expect(deployment?.spec?.template.metadata?.annotations).toMatchObject(AUTOSCALER_ANNOTATIONS);
  });

  it.concurrent("annotates a spare's pod only after the claim, without replacing it, and its successor", async () => {
    await kimo.template('warm', { pool: { size: 1 } });
    const { name } = await until(async () => {
      const all = await kimo.instances.list();
      return all.find(({ spec, status }) => spec.templateRef === 'warm' && status?.phase === 'Running')?.metadata;
    });
    const { metadata } = await kimo.podOf(name);
    expect(Object.keys(metadata.annotations ?? {})).toEqual(['kimo.io/inputs']);

    // The gateway claims only a spare that its own cache shows as ready.
    await until(async () => {
      const { items } = (await kimo.admin.get<{ items: AdminTemplateView[] }>('/admin/templates')).body;
      return items.find((template) => template.name === 'warm')?.readySpares;
    });
    expect((await kimo.as({ team: 'warm' }).start('warm')).name).toBe(name);
    const annotated = { metadata: { annotations: AUTOSCALER_ANNOTATIONS } };
    await eventually(async () => expect(await podsOf(name)).toMatchObject([annotated]));
    expect(await podNamesOf(name)).toEqual([metadata.name]);

    await kimo.kubectl(['delete', 'pod', metadata.name]);
    await eventually(async () => expect(await podsOf(name)).toMatchObject([annotated]));
  });

  it.concurrent('says that a pod was evicted through the API, as in a drain, until the next reset', async () => {
    await kimo.template('drained');
    const { name } = await kimo.as({ team: 'drained' }).start('drained');
    const { metadata } = await kimo.podOf(name);
    const letGo = await holdPodOf(name);
    const body = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: metadata.name } };
    await kimo.stack.client.json({ method: 'POST', path: `${kimo.pods.pathOf(metadata)}/eviction`, body });
    await waitForView(name, { phase: 'Running', reason: 'Evicted' });
    await letGo();
    expect(await reset(name)).toMatchObject({ phase: 'Running', reason: null, message: null });
  });
});

it("moves an instance off a lost node's address, tells the platform, and replaces no pod until a reset", async () => {
  const statusWhen = (ready: string): object => ({
    addresses: [{ type: 'InternalIP', address: '127.0.0.2' }],
    conditions: [{ type: 'Ready', status: ready }],
  });
  const hostsInPodOf = async (name: string): Promise<unknown[]> =>
    (await podsOf(name)).map(
      ({ spec }) => spec?.containers[0]?.env?.find((env) => env.name.endsWith('HTTP_HOST'))?.value,
    );
  // The node that is first by name lends its address. No pod is bound to this node.
  await kimo.api(NODES).create({ metadata: { name: 'first' }, status: statusWhen('True') });
  await kimo.template('moved');
  const { name, endpoints } = await kimo.as({ team: 'moved' }).start('moved');
  const before = await kimo.deployments.list(instanceSelector(name));
  expect(endpoints).toMatchObject([{ host: '127.0.0.2' }]);

  await patch('node', 'first', { status: statusWhen('Unknown') }, '--subresource=status');
  const moved = [{ host: kimo.cluster.nodeAddress, port: endpoints[0]?.port }];
  await eventually(() => expect(kimo.webhook.kindsOf(name)).toEqual(['creating', 'running', 'running']));
  expect(kimo.eventsOf(name).at(-1)?.data).toMatchObject({ endpoints: moved });
  // The extension's event shows that a later reconcile has run.
  await kimo.admin.patch(`/instances/${name}/extend`);
  await until(() => kimo.webhook.kindsOf(name).includes('extended'));
  expect(await kimo.deployments.list(instanceSelector(name))).toMatchObject([{ spec: before[0]?.spec }]);
  expect(await hostsInPodOf(name)).toEqual(['127.0.0.2']);

  expect(await reset(name)).toMatchObject({ phase: 'Running', endpoints: moved });
  expect(await hostsInPodOf(name)).toEqual([kimo.cluster.nodeAddress]);
});

describe('under a full ResourceQuota', () => {
  async function limitPodsTo(pods: string): Promise<void> {
    await kimo.api(RESOURCE_QUOTAS).create({ metadata: { name: 'room' }, spec: { hard: { pods } } });
    await until(async () => (await kimo.api(RESOURCE_QUOTAS).get('room'))?.status?.used?.pods === pods);
  }

  beforeEach(async () => {
    await kimo.kubectl(['delete', 'ctpl,cinst,resourcequotas', '--all']);
    await until(async () => (await kimo.pods.list()).length === 0);
  });
  afterAll(() => kimo.kubectl(['delete', 'cinst,resourcequotas', '--all']));

  it.each([
    ['one pod', 'single', {}, '1'],
    ['replicas', 'replicated', { instanceMode: 'shared', shared: { replicas: 2 } } as const, '2'],
  ])('keeps the room of %s through resets, and then serves the queue', async (_, template, spec, pods) => {
    await Promise.all([kimo.template(template, spec), kimo.template(`after-${template}`)]);
    const { name } = await kimo.as({ team: 'holder' }).start(template);
    await limitPodsTo(pods);
    const waiter = await request('waiter', `after-${template}`);
    await waitForView(waiter, { phase: 'Pending', reason: 'ResourceQuota' });

    for (const nth of [1, 2]) {
      const before = await podNamesOf(name);
      expect(await reset(name)).toMatchObject({ phase: 'Running' });
      expect(await eventsSinceReset(name, nth)).toEqual(['reset', 'creating', 'running']);
      expect((await podNamesOf(name)).filter((pod) => before.includes(pod))).toEqual([]);
    }
    expect(kimo.webhook.kindsOf(waiter).at(-1)).toBe('pending');
    await kimo.admin.delete(`/instances/${name}`);
    await waitForView(waiter, { phase: 'Running' });
  });
});

it('starts no pod with a withdrawn exception on a reset, and goes on when the template is mended', async () => {
  await kimo.template('rooted', { container: { security: { runAsUser: 0 } } });
  const { name, endpoints } = await kimo.as({ team: 'rooted' }).start('rooted');
  const pods = await podNamesOf(name);
  const controllers = [...kimo.stack.replicas('template-controller'), ...kimo.stack.replicas('instance-controller')];
  await Promise.all(controllers.map((replica) => replica.restart({ KIMO_ALLOWED_EXCEPTIONS: '' })));
  await until(async () => (await kimo.templates.get('rooted'))?.status?.ready === false);
  expect(await podNamesOf(name)).toEqual(pods);

  await kimo.admin.post(`/instances/${name}/reset`);
  await waitForView(name, { phase: 'Pending', reason: 'TemplateNotReady' });
  await eventually(async () => expect(await kimo.deployments.list(instanceSelector(name))).toEqual([]));

  await patch('ctpl', 'rooted', { spec: { container: { security: null } } });
  await waitForView(name, { phase: 'Running', endpoints });
  expect(await podsOf(name)).toMatchObject([{ spec: { securityContext: { runAsUser: 1000 } } }]);
});

it("frees a slot and clears a reset's old pods while Kubernetes' garbage collector is stalled", async () => {
  await Promise.all([kimo.template('one-slot', { maxInstances: 1 }), kimo.template('to-reset')]);
  const player = kimo.as({ team: 'stalled' });
  const [stopped, toReset] = await Promise.all([player.start('one-slot'), player.start('to-reset')]);

  await kimo.cluster.withoutControllerManager(async () => {
    await player.delete(`/instances/${stopped.name}`);
    await player.post(`/instances/${toReset.name}/reset`);
    await eventually(async () => {
      expect(await kimo.instances.get(stopped.name)).toBeUndefined();
      for (const { name } of [stopped, toReset]) {
        expect(await kimo.api(REPLICA_SETS).list(instanceSelector(name))).toEqual([]);
        expect(await podsOf(name)).toEqual([]);
      }
    });
  });

  await waitForView(toReset.name, { phase: 'Running' });
  await waitForView(await request('successor', 'one-slot'), { phase: 'Running' });
});
