import type { InstanceView } from '@kimo/contracts';
import { INSTANCE_FLAG_KEY, instanceSecretName } from '@kimo/domain';
import { secretValue } from '@kimo/kube';
import { ApiClient, ChallManagerPlugin, eventually, FakeRctf, until, useKimo } from '@kimo/testing';

const SECRET = 'the-rctf-instancer-secret';
const rctf = new FakeRctf('otter-sec');
const world = useKimo({
  env: { KIMO_BACKEND: 'rctf', KIMO_RCTF_INSTANCER_SECRET: SECRET, KIMO_MAX_INSTANCES_PER_TEAM: '1' },
  prepare: async () => ({ KIMO_RCTF_URL: (await rctf.start()).url }),
});

const FORMS = {
  create: ['PUT', 'instancerCreateInstanceForm'],
  read: ['POST', 'instancerGetInstanceForm'],
  extend: ['PATCH', 'instancerRenewInstanceForm'],
  stop: ['DELETE', 'instancerDeleteInstanceForm'],
} as const;

interface Details {
  readonly status?: string;
  readonly timeLeftMilliseconds?: number;
}

/** As rCTF's `instancers/docker` provider calls, which never looks at the status. */
async function call(action: keyof typeof FORMS, template: string, teamId: string, more: object = {}): Promise<Details> {
  const [method, kind] = FORMS[action];
  const config = { services: { app: { image: 'traefik/whoami:latest' } } };
  const timeout = (action === 'create' || action === 'extend') && { timeoutMilliseconds: 600_000 };
  const form = { kind, rctfAuthToken: SECRET, teamId, challengeIntegrationId: template, config, ...timeout, ...more };
  const headers = { 'content-type': 'application/json' };
  const url = `${world.stack.adapterUrl()}/rctf/v1/instances/`;
  return (await (await fetch(url, { method, headers, body: JSON.stringify(form) })).json()) as Details;
}

const reaches = (status: string, template: string, team: string): Promise<Details> =>
  eventually(async () => {
    const details = await call('read', template, team);
    expect(details).toMatchObject({ status });
    return details;
  });
const STOPPED = { kind: 'instancerInstanceDetails', status: 'stopped', timeLeftMilliseconds: null, endpoints: null };
const error = (words: string): object => ({ kind: 'instancerError', message: expect.stringContaining(words) });
const withFlag = (flag: string): object => ({ flags: [{ provider: 'flags/static', flag }], expose: [] });
const as = (id: string): ApiClient => new ApiClient(world.stack.gatewayUrl(), rctf.register({ id }).authToken);

beforeAll(async () => {
  await world.secret('flag', 'flag{template}');
  await Promise.all([
    world.template('web', { flagSecretRef: { name: 'flag' }, container: { flag: { env: 'FLAG' } } }),
    world.template('scarce', { maxInstances: 1 }),
    world.template('each', { instanceMode: 'perPlayer' }),
    world.template('broken', { startTimeout: '2s', container: { image: 'missing' } }),
  ]);
});
afterAll(() => rctf.stop());

describe('rCTF', () => {
  it("needs its secret, and Chall-Manager's protocol stays off", async () => {
    for (const rctfAuthToken of [undefined, '', 7, world.stack.secrets.adminToken])
      expect(await call('create', 'web', 'red', { rctfAuthToken })).toEqual(error('rctfAuthToken'));
    expect(await world.instances.list()).toEqual([]);
    const plugin = new ChallManagerPlugin(world.stack.adapterUrl(), SECRET);
    expect((await plugin.call('GET', '/healthcheck')).status).toBe(404);
  });

  it('is told what is wrong with a request', async () => {
    expect(await call('create', 'Not a name', 'red')).toEqual(error('challengeIntegrationId'));
    expect(await call('create', 'web', '')).toEqual(error('teamId'));
    expect(await call('create', 'web', 'red', { timeoutMilliseconds: -1 })).toEqual(error('timeoutMilliseconds'));
    expect(await call('create', 'web', 'red', { flags: ['flag{x}'] })).toEqual(error('flags'));
    expect(await call('create', 'nowhere', 'red')).toEqual(error('no such challenge'));
    expect(await call('create', 'each', 'red')).toEqual(error('perPlayer'));
  });

  it('starts, extends and stops the instance that the team sees in KIMO, with the flag that it sent', async () => {
    expect(await call('read', 'web', 'red')).toEqual(STOPPED);
    expect(await call('create', 'web', 'red', withFlag('flag{from rctf}'))).toEqual({ ...STOPPED, status: 'starting' });
    const running = await reaches('running', 'web', 'red');
    expect(running.timeLeftMilliseconds).toBeLessThanOrEqual(600_000);

    const { items } = (await as('red').get<{ items: InstanceView[] }>('/instances')).body;
    const [{ name, endpoints }] = items as [InstanceView];
    const { host, port } = endpoints[0] ?? {};
    expect(running).toMatchObject({ endpoints: [{ kind: 'http', host, port, bypassExpose: true }] });
    const instance = await until(() => world.instances.get(name));
    const secret = await world.secrets.get(instanceSecretName(instance));
    expect(secretValue(secret, INSTANCE_FLAG_KEY)).toBe('flag{from rctf}');
    expect(JSON.stringify(instance)).not.toContain('from rctf');

    expect(await call('create', 'web', 'red', withFlag('flag{again}'))).toMatchObject({ status: 'running' });
    expect(await call('create', 'scarce', 'red')).toEqual(error('web'));
    expect(await call('read', 'web', 'blue')).toEqual(STOPPED);
    const extended = await call('extend', 'web', 'red', { timeoutMilliseconds: 1_200_000 });
    expect(extended.timeLeftMilliseconds).toBeGreaterThan(600_000);
    expect(await call('extend', 'web', 'red')).toEqual(error('as much time left'));
    const greedy = await call('extend', 'web', 'red', { timeoutMilliseconds: 86_400_000 });
    expect(greedy.timeLeftMilliseconds).toBeLessThanOrEqual(4 * 600_000);

    for (const action of ['stop', 'read', 'stop'] as const) expect(await call(action, 'web', 'red')).toEqual(STOPPED);
    expect(await call('extend', 'web', 'red')).toEqual(error('no instance'));
    await eventually(async () => expect(await world.leftovers(name)).toEqual([]));
    await eventually(async () =>
      expect((await world.secrets.list()).map(({ metadata }) => metadata.name)).toEqual(['flag']),
    );
    await eventually(() => expect(world.webhook.kindsOf(name)).toContain('running'));
  });

  it('accuses nobody of sharing a flag that it gave to several teams', async () => {
    const verify = async (team: string): Promise<unknown> =>
      (await world.adapter.post('/flags/verify', { template: 'web', team, flag: 'flag{for all}' })).body;
    for (const team of ['one', 'two']) {
      await call('create', 'web', team, withFlag('flag{for all}'));
      await reaches('running', 'web', team);
      await call('stop', 'web', team);
    }
    await eventually(async () => expect(await world.instances.list()).toEqual([]));
    expect([await verify('one'), await verify('two')]).toEqual([{ result: 'correct' }, { result: 'correct' }]);
  });

  it.each([
    ['flags/static', ['first'], 'correct'],
    ['flags/dynamic', ['first'], 'shared'],
    ['flags/dynamic', ['first', 'second'], 'incorrect'],
  ])('judges a flag of %s that it gave to %j as %s for a further team', async (provider, teams, result) => {
    const flag = `flag{${result}}`;
    const verify = async (team: string): Promise<unknown> =>
      (await world.adapter.post('/flags/verify', { template: 'web', team, flag })).body;
    for (const team of teams) {
      await call('create', 'web', team, { flags: [{ provider, flag }] });
      await reaches('running', 'web', team);
    }
    await eventually(async () => expect(await verify('further')).toMatchObject({ result }));
    for (const team of teams) await call('stop', 'web', team);
    await eventually(async () => expect(await world.instances.list()).toEqual([]));
    expect(await verify('further')).toMatchObject({ result });
    for (const team of teams) expect(await verify(team)).toEqual({ result: 'correct' });
  });

  it("starts from the pool when the flag that it sends is the template's own", async () => {
    await world.template('pooled', {
      flagSecretRef: { name: 'flag' },
      container: { flag: { env: 'FLAG' } },
      pool: { size: 1 },
    });
    const spare = await until(async () =>
      (await world.instances.list()).find(
        ({ spec, status }) => spec.templateRef === 'pooled' && status?.phase === 'Running',
      ),
    );
    await eventually(async () =>
      expect((await world.admin.get('/admin/templates')).body).toMatchObject({
        items: expect.arrayContaining([expect.objectContaining({ readySpares: 1 })]),
      }),
    );
    await call('create', 'pooled', 'other-flag', withFlag('flag{other}'));
    await call('create', 'pooled', 'same-flag', withFlag('flag{template}'));
    expect((await world.instances.get(spare.metadata.name))?.spec.team).toBe('same-flag');
  });

  it('shows a queued instance as starting until there is room', async () => {
    await call('create', 'scarce', 'first');
    await reaches('running', 'scarce', 'first');
    expect(await call('create', 'scarce', 'second')).toMatchObject({ status: 'starting' });
    expect(await call('extend', 'scarce', 'second')).toEqual(error('not started'));
    await call('stop', 'scarce', 'first');
    await reaches('running', 'scarce', 'second');
  });

  it('counts down to the end of the round, and refuses to extend past it', async () => {
    const endAt = new Date(Date.now() + 120_000).toISOString();
    await world.sets.create({
      metadata: { name: 'last-round' },
      spec: { challenges: ['closing'], schedule: { endAt } },
    });
    await world.template('closing');
    await call('create', 'closing', 'late');
    expect((await reaches('running', 'closing', 'late')).timeLeftMilliseconds).toBeLessThanOrEqual(120_000);
    expect(await call('extend', 'closing', 'late')).toEqual(error(`round closes at ${endAt}`));
  });

  it('shows a failed instance as errored until it is stopped', async () => {
    await call('create', 'broken', 'unlucky');
    await reaches('errored', 'broken', 'unlucky');
    await call('stop', 'broken', 'unlucky');
    expect(await call('read', 'broken', 'unlucky')).toEqual(STOPPED);
  });

  it('keeps a banned team out of the gateway, and its secrets out of the logs', async () => {
    const { authToken, teamToken } = rctf.register({ id: 'cheats', banned: true });
    for (const token of [authToken, teamToken])
      expect((await new ApiClient(world.stack.gatewayUrl(), token).get('/me')).status).toBe(403);
    const logs = world.stack.replicas().map((replica) => replica.log());
    expect(logs.join()).toContain('delivered an event');
    for (const secret of [authToken, teamToken, SECRET, 'flag{']) expect(logs.join()).not.toContain(secret);
  });
});
