import { freePort } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import type { Settings } from '@kimo/stack';
import { until, useKimo } from '@kimo/testing';
import { type DoctorReport, kimo, settingsOf, statusesOf } from './kimo-command';

const world = useKimo();
let organiser: Settings;
let player: Settings;

beforeAll(async () => {
  organiser = settingsOf(world);
  player = {
    KIMO_URL: organiser['KIMO_URL'],
    KIMO_TOKEN: (await kimo('token --team red --player ann', organiser)).stdout,
  };
  await Promise.all([
    world.template('web', { pow: { enabled: true, difficulty: 8 } }),
    world.template('scarce', { maxInstances: 1 }),
    world.template('late'),
    world.sets.create({
      metadata: { name: 'day-two' },
      spec: { challenges: ['late'], schedule: { startAt: '2099-01-01T00:00:00Z' } },
    }),
  ]);
});

describe('kimo instances', () => {
  it("starts, lists, extends and stops with kimo token's token, doing the proof of work", async () => {
    const started = await kimo<InstanceView>('instances start web --json', player);
    expect(started).toMatchObject({ code: 0, json: { phase: 'Running', team: 'red', player: 'ann' } });
    const { name, expiresAt, endpoints } = started.json;
    expect((await kimo('instances list', player)).stdout).toMatch(
      new RegExp(`${name} +web +red +Running +\\S+ +${endpoints[0]?.connect}`),
    );

    const extended = await kimo<InstanceView>(`instances extend ${name} --ttl 9h --json`, { ...organiser, ...player });
    expect(Date.parse(extended.json.expiresAt ?? '') - Date.parse(expiresAt ?? '')).toBeGreaterThan(8 * 3_600_000);

    expect(await kimo(`instances stop none ${name} --json`, player)).toMatchObject({
      code: 1,
      json: { stopped: [name], missing: ['none'] },
    });
    await until(async () => !(await world.instances.get(name)));
  });

  it("keeps control characters in a team's name from the terminal", async () => {
    const { name } = await world.admin.start('web', { team: 'evil\x1b[2J' });
    expect((await kimo('instances list --template web', organiser)).stdout).toContain('evil\uFFFD[2J');
    await world.admin.delete(`/instances/${name}`);
    await until(async () => !(await world.instances.get(name)));
  });

  it('tells a refusal from an outage', async () => {
    expect(await kimo('instances start late --json', player)).toMatchObject({
      code: 1,
      json: { error: { code: 'not_found' } },
    });
    const nowhere = { ...player, KIMO_URL: `http://127.0.0.1:${await freePort()}` };
    expect(await kimo('instances list', nowhere)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('cannot reach the gateway'),
    });
  });
});

// A simulated pod accepts no connection, so these tests pass --no-connect.
describe('kimo rehearse', () => {
  afterEach(async () => expect(await world.instances.list()).toEqual([]));

  it('times a burst of players', async () => {
    expect(await kimo('rehearse --teams 5 --template web --no-connect --json', organiser)).toMatchObject({
      code: 0,
      json: {
        as: 'players',
        succeeded: 5,
        milliseconds: { accepted: { teams: 5 }, running: { teams: 5 } },
        failures: [],
        leftovers: [],
      },
    });
  });

  it('spreads the starts over a time, as the admin when the backend refuses its tokens', async () => {
    const foreign = { ...organiser, KIMO_JWT_SECRET: 'a secret that this install has never heard of' };
    const began = Date.now();
    const { code, json } = await kimo('rehearse --teams 2 --over 4s --template web --no-connect --json', foreign);
    expect([code, json]).toMatchObject([0, { as: 'admin', succeeded: 2 }]);
    const second = await until(() => world.webhook.events.findLast(({ data }) => data.team?.endsWith('-2')));
    expect(Date.parse(second.data.createdAt) - began).toBeGreaterThanOrEqual(2_000);
  });

  it('rehearses a closed template only as previews', async () => {
    const line = 'rehearse --teams 2 --template late --no-connect --json';
    expect(await kimo(line, organiser)).toMatchObject({ code: 1, stderr: expect.stringContaining('--preview') });
    expect(await kimo(`${line} --preview`, organiser)).toMatchObject({ code: 0, json: { as: 'admin', succeeded: 2 } });
  });

  it('counts failures by cause, and stops none but its own instances', async () => {
    const { name } = await world.as({ team: 'blue' }).start('scarce');
    const asAdmin = { ...organiser, KIMO_JWT_SECRET: '' };
    // Both starts must be accepted and queued within the timeout, also on a busy machine.
    expect(await kimo('rehearse --teams 2 --template scarce --timeout 10s --no-connect --json', asAdmin)).toMatchObject(
      {
        code: 1,
        json: { as: 'admin', succeeded: 0, failures: [{ cause: expect.stringContaining('still Pending'), teams: 2 }] },
      },
    );
    expect((await world.instances.get(name))?.status?.phase).toBe('Running');
    await world.admin.delete(`/instances/${name}`);
    await until(async () => !(await world.instances.get(name)));
  });

  it('cleans up after Ctrl-C', async () => {
    const run = kimo('rehearse --teams 3 --template scarce --no-connect', organiser);
    await until(async () => (await world.instances.list()).length > 0);
    run.interrupt();
    expect(await run).toMatchObject({ code: 130, stdout: expect.stringContaining('interrupted') });
  });
});

describe('kimo doctor', () => {
  const runDoctor = (): ReturnType<typeof kimo<DoctorReport>> =>
    kimo('doctor --no-canaries --json', { ...organiser, ...player });

  it('passes a healthy install, and warns of a challenge that no solver has checked', async () => {
    const { code, json } = await runDoctor();
    const notPassed = Object.entries(statusesOf(json)).filter(([, status]) => status !== 'pass');
    expect([code, Object.fromEntries(notPassed)]).toEqual([
      0,
      { deployments: 'skip', canary: 'skip', solvers: 'warn' },
    ]);
  });

  it('names each part that is broken', async () => {
    await world.template('broken', { container: { restartPolicy: 'Never' } }, { wait: false });
    await world.sets.create({ metadata: { name: 'typo' }, spec: { challenges: ['wbe'] } });
    const labels = { app: 'gateway' };
    const unschedulable = { nodeSelector: { no: 'such-node' }, containers: [{ name: 'main', image: 'none' }] };
    await world.deployments.create({
      metadata: { name: 'gateway', namespace: world.stack.systemNamespace },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: unschedulable } },
    });
    const removal = [
      { op: 'remove', path: '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/egress' },
    ];
    await world.stack.replica('set-controller').kill();
    await world.stack.nats.stop();
    await until(
      async () => !(await world.admin.get<{ checks: Record<string, boolean> }>('/health')).body.checks['backend'],
    );
    await world.kubectl(['patch', 'crd', 'networkfences.kimo.kimo.io', '--type=json', '-p', JSON.stringify(removal)]);

    const { code, json } = await runDoctor();
    const problems = json.checks.filter(({ status }) => status === 'fail' || status === 'warn');
    expect([code, Object.fromEntries(problems.map(({ name, message }) => [name, message]))]).toEqual([
      1,
      {
        crds: expect.stringContaining('NetworkFence is out of date, and lacks spec.egress'),
        controllers: 'no replica of set-controller is renewing a Lease in kimo-system',
        deployments: 'gateway has 0 of 1 replica ready',
        nats: expect.stringContaining('not connected'),
        backend: expect.stringContaining('does not answer'),
        templates: expect.stringContaining('broken is not ready: spec.container.restartPolicy'),
        solvers: expect.stringContaining('late has no solver'),
        sets: 'typo names wbe, which does not exist',
      },
    ]);
  });
});
