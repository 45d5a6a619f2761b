import type { InstanceView } from '@kimo/contracts';
import type { ChallengeInstance } from '@kimo/crd';
import { CONFIG_MAPS, RESOURCE_QUOTAS } from '@kimo/kube';
import {
  ApiClient,
  aTemplateSpec,
  ChallManagerPlugin,
  type CtfdUser,
  eventually,
  FakeCtfd,
  htmlPage,
  type PluginInstance,
  type PluginReply,
  type TemplateOverrides,
  until,
  useKimo,
} from '@kimo/testing';

const SECRET = 'the:chall-manager-secret';
const ctfd = new FakeCtfd();
const world = useKimo({
  env: { KIMO_BACKEND: 'ctfd', KIMO_CHALL_MANAGER_SECRET: SECRET, KIMO_MAX_INSTANCES_PER_TEAM: '2' },
  prepare: async () => ({ KIMO_CTFD_URL: (await ctfd.start()).url }),
});
const as = (user: CtfdUser): ApiClient => new ApiClient(world.stack.gatewayUrl(), ctfd.tokenFor(user));

beforeAll(() => world.secret('flag', 'flag{base}'));
afterEach(() => ctfd.start());
afterAll(() => ctfd.stop());

describe('players with CTFd tokens', () => {
  it('start only what CTFd would open for them', async () => {
    const metadata = { name: 'gated', annotations: { 'kimo.io/ctfd-challenge-id': '4' } };
    await world.templates.create({ metadata, spec: aTemplateSpec() });
    await until(async () => (await world.admin.get<{ ready?: boolean }>('/templates/gated')).body.ready);
    const start = async (player: ApiClient): Promise<number> =>
      (await player.post('/instances', { template: 'gated' })).status;

    ctfd.challenges.set(4, 'anonymized');
    const alice = as({ id: 2, team: 100 });
    expect((await alice.get('/me')).body).toMatchObject({ player: '2', team: '100', admin: false });
    expect(await start(alice)).toBe(403);
    ctfd.challenges.set(4, 'open');
    expect(await start(as({ id: 3, team: 100, banned: true }))).toBe(403);
    expect(await start(as({ id: 3, team: 100, expired: true }))).toBe(401);
    expect(await as({ id: 3, team: 100 }).start('gated')).toMatchObject({ team: '100', player: '3' });
  });

  it.each([
    ['is down', () => ctfd.stop()],
    ['answers HTML', () => (ctfd.fault = () => htmlPage(200, 'Login'))],
    ['never answers', () => (ctfd.fault = () => 'stall')],
  ])('get 503 when CTFd %s, while the admin token works', async (_, fail) => {
    await fail();
    const { status, body, headers } = await as({ id: 2, team: 1 }).get('/me');
    expect([status, body]).toMatchObject([503, { code: 'backend_unavailable' }]);
    expect(headers.get('retry-after')).toMatch(/^\d+$/);
    expect((await world.admin.get('/me')).status).toBe(200);
  });

  it('cost CTFd one look-up each per cache period, with 1,000 of them polling', async () => {
    const players = Array.from({ length: 1_000 }, (_, at) => as({ id: 1_000 + at, team: 1_000 + at }));
    const lookUps = (token: unknown): number =>
      ctfd.calls.filter(({ headers }) => headers.authorization === `Token ${token}`).length;
    // On a busy machine the fake CTFd can miss the adapter's deadline, and the request is then sent again.
    // The deadline is as long as a cache period, so the limit on look-ups still holds.
    const statusOf = (player: ApiClient, path: string): Promise<number> =>
      eventually(async () => {
        const { status, body } = await player.get<{ detail?: string }>(path);
        return !body.detail?.includes('did not answer in time') && status;
      });
    async function poll(player: ApiClient): Promise<void> {
      const began = performance.now();
      const together = await Promise.all([statusOf(player, '/me'), statusOf(player, '/instances')]);
      expect([...together, await statusOf(player, '/me')]).toEqual([200, 200, 200]);
      expect(lookUps(player.token)).toBeGreaterThan(0);
      expect(lookUps(player.token)).toBeLessThanOrEqual(Math.ceil((performance.now() - began) / 5_000));
    }
    await Promise.all(
      Array.from({ length: 10 }, async () => {
        for (let player = players.pop(); player; player = players.pop()) await poll(player);
      }),
    );
  });

  it('leave no token or cookie in a log or an event, and no notification in CTFd', async () => {
    await until(() => world.webhook.events.length > 0);
    const written = [...world.stack.replicas().map((replica) => replica.log()), JSON.stringify(world.webhook.events)];
    expect(written.join()).toContain('the ctfd backend cannot authenticate');
    expect(written.join()).not.toMatch(/ctfd_[0-9a-f]{8}|session=/);
    expect(ctfd.calls.filter(({ method }) => method !== 'GET')).toEqual([]);
  });
});

describe('the Chall-Manager plugin', () => {
  let plugin: ChallManagerPlugin;
  const launch = (challengeId: string, sourceId: string): Promise<PluginReply<PluginInstance>> =>
    plugin.call('POST', '/api/v1/instance', { challengeId, sourceId });
  const instancesOf = async (template: string): Promise<ChallengeInstance[]> =>
    (await world.instances.list()).filter(({ spec }) => spec.templateRef === template);
  const none = (template: string): Promise<void> =>
    eventually(async () => expect(await instancesOf(template)).toEqual([]));
  const error = (status: number, code: number, words = ''): PluginReply<object> => ({
    status,
    body: { code, message: expect.stringContaining(words), details: [] },
  });

  /** The challenge's id is its template's name. */
  async function bind(id: string, terms: object = {}, spec?: TemplateOverrides): Promise<void> {
    await world.template(id, spec);
    const body = { id, scenario: id, timeout: '600s', until: null, min: 0, max: 0, additional: { k: 'v' }, ...terms };
    await eventually(async () => expect((await plugin.call('POST', '/api/v1/challenge', body)).status).toBe(200));
  }

  beforeAll(() => void (plugin = new ChallManagerPlugin(world.stack.adapterUrl(), SECRET)));

  it("needs its password, and rCTF's protocol stays off", async () => {
    expect((await plugin.call('GET', '/healthcheck')).status).toBe(200);
    for (const password of [undefined, '', world.stack.secrets.adminToken]) {
      const stranger = new ChallManagerPlugin(world.stack.adapterUrl(), password);
      for (const path of ['/healthcheck', '/api/v1/instance/1/1'])
        expect(await stranger.call('GET', path)).toEqual(error(401, 16));
    }
    expect((await fetch(`${world.stack.adapterUrl()}/rctf/v1/instances/`, { method: 'POST' })).status).toBe(404);
    expect(await plugin.stream('/api/v1/challenge')).toEqual([]);
  });

  it('tells the admin what is wrong with a challenge', async () => {
    await world.template('each', { instanceMode: 'perPlayer' });
    await bind('taken');
    const create = (body: object): Promise<unknown> => plugin.call('POST', '/api/v1/challenge', { id: '9', ...body });
    expect(await create({ scenario: 'my template!' })).toEqual(error(400, 3, 'scenario'));
    expect(await create({ scenario: 'nowhere' })).toEqual(error(400, 3, 'nowhere'));
    expect(await create({ scenario: 'each' })).toEqual(error(400, 3, 'perPlayer'));
    expect(await create({ scenario: 'taken', timeout: '10m' })).toEqual(error(400, 3, 'timeout'));
    expect(await create({ scenario: 'taken', until: 'noon' })).toEqual(error(400, 3, 'until'));
    expect(await create({ scenario: 'taken', id: 'taken' })).toMatchObject({ status: 200 });
    expect(await create({ scenario: 'gated', id: 'taken' })).toEqual(error(409, 6));
    expect(await create({ scenario: 'taken' })).toMatchObject({
      body: { message: expect.stringContaining('Challenge taken uses the template') },
    });
    expect(await plugin.call('GET', '/api/v1/challenge/9')).toEqual(error(404, 5));
    expect(await launch('9', '1')).toEqual(error(404, 5));
  });

  it('launches, reads, lists, renews and destroys the instance that the team sees in KIMO', async () => {
    const container = { flag: { env: 'FLAG' } };
    await bind(
      'web',
      {},
      { flagSecretRef: { name: 'flag' }, flagMode: 'perInstance', container, pow: { enabled: true } },
    );
    const path = '/api/v1/instance/web/1';
    expect(await plugin.call('GET', path)).toEqual(error(404, 5));
    const { status, body } = await launch('web', '1');
    expect([status, body.flags]).toEqual([200, [expect.stringMatching(/^flag\{base_\w+\}$/)]]);
    expect(Date.parse(body.until) - Date.parse(body.since)).toBe(600_000);

    const own = await as({ id: 2, team: 1 }).get<{ items: InstanceView[] }>('/instances');
    expect(own.body.items).toMatchObject([{ phase: 'Running', endpoints: [{ connect: body.connectionInfo }] }]);
    const verdict = await world.adapter.post('/flags/verify', { template: 'web', team: '1', flag: body.flags[0] });
    expect(verdict.body).toEqual({ result: 'correct' });
    expect(await launch('web', '1')).toEqual(error(409, 6, 'already exist'));
    expect(await plugin.call('GET', path)).toEqual({ status: 200, body });
    expect(await plugin.call('GET', '/api/v1/instance/web/2')).toEqual(error(404, 5));

    const listed = { ...body, flags: [] };
    expect(await plugin.stream('/api/v1/instance?sourceId=1')).toEqual([listed]);
    expect(await plugin.stream('/api/v1/instance?sourceId=2')).toEqual([]);
    expect(await plugin.stream('/api/v1/challenge')).toMatchObject([{ instances: [] }, { instances: [listed] }]);

    const renewed = (await plugin.call('PATCH', path, {})).body;
    expect(Date.parse(renewed.until)).toBeGreaterThan(Date.parse(body.until));
    expect(Date.parse(renewed.until) - Date.parse(renewed.lastRenew)).toBe(600_000);
    expect(await plugin.call('DELETE', path)).toEqual({ status: 200, body: {} });
    for (const method of ['GET', 'PATCH', 'DELETE']) expect(await plugin.call(method, path)).toEqual(error(404, 5));
  });

  it('honours until, also when it is moved', async () => {
    const inMinutes = (minutes: number): string => new Date(Date.now() + minutes * 60_000).toISOString();
    const edit = (until: string): Promise<unknown> =>
      plugin.call('PATCH', '/api/v1/challenge/timed', { until, updateMask: 'until' });
    const end = inMinutes(5);
    await bind('timed', { until: end });
    expect((await launch('timed', '3')).body.until).toBe(end);
    expect(await plugin.call('PATCH', '/api/v1/instance/timed/3', {})).toEqual(error(400, 9, `ends it at ${end}`));

    const past = inMinutes(-1);
    expect(await edit(past)).toMatchObject({ status: 200, body: { timeout: '600s', until: past } });
    await none('timed');
    expect(await launch('timed', '3')).toEqual(error(400, 9, 'ended'));
  });

  it('refuses a renewal that would change nothing', async () => {
    const endAt = new Date(Date.now() + 120_000).toISOString();
    await world.sets.create({
      metadata: { name: 'last-round' },
      spec: { challenges: ['closing'], schedule: { endAt } },
    });
    await Promise.all([bind('closing'), bind('lobby', {}, { instanceMode: 'shared', shared: { alwaysOn: true } })]);
    expect((await launch('closing', '5')).body.until).toBe(endAt);
    expect(await plugin.call('PATCH', '/api/v1/instance/closing/5', {})).toEqual(error(400, 9, 'round closes'));
    await eventually(async () =>
      expect(await plugin.call('PATCH', '/api/v1/instance/lobby/0', {})).toEqual(error(400, 9, 'always on')),
    );
    for (const id of ['closing', 'lobby']) await plugin.call('DELETE', `/api/v1/challenge/${id}`);
  });

  it('goes on waiting for a launch while the gateway restarts', async () => {
    await bind('patient');
    const [controller, gateway] = [world.stack.replica('instance-controller'), world.stack.replica('gateway')];
    controller.signal('SIGSTOP');
    const launched = launch('patient', '6');
    await until(
      async () => (await world.admin.get<{ items: unknown[] }>('/instances?challenge=patient')).body.items[0],
    );
    await gateway.restart().finally(() => controller.signal('SIGCONT'));
    expect(await launched).toMatchObject({ status: 200 });
  });

  it('keeps an instance with no timeout until a later end', async () => {
    const [end, later] = [1, 48].map((hours) => new Date(Date.now() + hours * 3_600_000).toISOString());
    await bind('prolonged', { timeout: null, until: end });
    expect((await launch('prolonged', '4')).body.until).toBe(end);
    await plugin.call('PATCH', '/api/v1/challenge/prolonged', { until: later, updateMask: 'until' });
    expect((await plugin.call('GET', '/api/v1/instance/prolonged/4')).body.until).toBe(later);
  });

  it('fails at once and leaves nothing when there is no room', async () => {
    await bind('scarce', {}, { maxInstances: 1 });
    const replies = await Promise.all(['11', '12', '13', '14'].map((team) => launch('scarce', team)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 429, 429, 429]);
    expect(await launch('scarce', '15')).toEqual(error(429, 8));
    await eventually(async () => expect(await instancesOf('scarce')).toHaveLength(1));

    await world.template('unready', { flagSecretRef: { name: 'absent' } }, { wait: false });
    const body = { id: 'unready', scenario: 'unready' };
    await eventually(async () => expect((await plugin.call('POST', '/api/v1/challenge', body)).status).toBe(200));
    await eventually(async () => expect(await launch('unready', '15')).toEqual(error(429, 8)));
    await none('unready');
  });

  it('does not wait for a cluster that is full either', async () => {
    await bind('squeezed');
    const quotas = world.api(RESOURCE_QUOTAS);
    const quota = await quotas.create({ metadata: { name: 'full' }, spec: { hard: { services: '0' } } });
    await until(async () => (await quotas.get('full'))?.status?.hard);
    try {
      expect(await launch('squeezed', '17')).toEqual(error(429, 8, 'full'));
      await none('squeezed');
    } finally {
      await quotas.delete(quota);
    }
  });

  it('says so when an instance does not start', async () => {
    await bind('broken', {}, { startTimeout: '2s', container: { image: 'missing' } });
    expect(await launch('broken', '16')).toEqual(error(500, 13, 'did not start'));
    expect(await plugin.call('GET', '/api/v1/instance/broken/16')).toEqual(error(404, 5));
  });

  it("is held to the gateway's quota, schedule and pause", async () => {
    await Promise.all([bind('paused', {}, { paused: true }), bind('later')]);
    await as({ id: 20, team: 20 }).start('taken');
    expect(await launch('taken', '20')).toEqual(error(409, 6));
    expect((await launch('web', '20')).status).toBe(200);
    expect(await launch('later', '20')).toEqual(error(429, 8));
    expect(await launch('paused', '21')).toEqual(error(400, 9));
    await until(() =>
      /"team":"21".*"paused".*refused|"paused".*"team":"21".*refused/.test(
        world.stack.replica('backend-adapter').log(),
      ),
    );

    const schedule = { startAt: '2099-01-01T00:00:00Z' };
    await world.sets.create({ metadata: { name: 'finals' }, spec: { challenges: ['later'], schedule } });
    await until(async () => (await as({ id: 21, team: 21 }).get('/templates/later')).status === 404);
    expect(await launch('later', '21')).toEqual(error(404, 5));
  });

  it('gives source 0 the shared instance and its static flag, and cannot stop it', async () => {
    await bind('common', {}, { instanceMode: 'shared', flagSecretRef: { name: 'flag' } });
    expect((await launch('common', '0')).body).toMatchObject({ sourceId: '0', flags: ['flag{base}'] });
    expect(await plugin.stream('/api/v1/instance?sourceId=0')).toMatchObject([{ challengeId: 'common' }]);
    expect(await plugin.call('DELETE', '/api/v1/instance/common/0')).toEqual(error(403, 7));
  });

  it('runs one instance for source 0 that no quota counts, and that lives until the challenge ends', async () => {
    const end = new Date(Date.now() + 48 * 3_600_000).toISOString();
    const ids = ['hall-1', 'hall-2', 'hall-3'];
    await Promise.all(ids.map((id) => bind(id, { timeout: null, until: end })));
    for (const id of ids) expect(await launch(id, '0')).toMatchObject({ status: 200, body: { until: end } });
    for (const id of ids) await plugin.call('DELETE', `/api/v1/challenge/${id}`);
  });

  it('keeps bindings through a restart, and deletes a challenge with its instances but not its template', async () => {
    await bind('doomed');
    await Promise.all(['30', '31'].map((team) => launch('doomed', team)));
    const stored = await until(() => world.api(CONFIG_MAPS).get('kimo-chall-manager'));
    // An earlier release let two challenges use one template.
    await world.api(CONFIG_MAPS).patch(stored, { data: { spoiled: '{', twin: stored.data?.doomed } });
    await world.stack.replica('backend-adapter').restart();

    expect(await plugin.call('DELETE', '/api/v1/challenge/twin')).toEqual({ status: 200, body: {} });
    expect(await plugin.call('GET', '/api/v1/challenge/doomed')).toMatchObject({ body: { instances: [{}, {}] } });
    expect(await plugin.call('DELETE', '/api/v1/challenge/doomed')).toEqual({ status: 200, body: {} });
    await none('doomed');
    expect(await plugin.call('GET', '/api/v1/challenge/doomed')).toEqual(error(404, 5));
    expect(await world.templates.get('doomed')).toBeDefined();
  });

  it('moves a challenge to another scenario, and ends the instances of the old one', async () => {
    await Promise.all([bind('before'), world.template('after')]);
    await launch('before', '40');
    const change = { scenario: 'after', updateStrategy: 'recreate', updateMask: 'scenario' };
    await eventually(async () =>
      expect((await plugin.call('PATCH', '/api/v1/challenge/before', change)).status).toBe(200),
    );
    await none('before');
    await launch('before', '40');
    expect((await instancesOf('after')).map(({ spec }) => [spec.team, spec.player])).toEqual([['40', undefined]]);
  });
});
