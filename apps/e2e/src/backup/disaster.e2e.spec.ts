import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceEvent, InstanceView } from '@kimo/contracts';
import { CONFIG_MAPS } from '@kimo/kube';
import { type Stack, startStack } from '@kimo/stack';
import {
  ChallManagerPlugin,
  eventually,
  explainFailures,
  type PluginInstance,
  scratchDir,
  START_TIMEOUT_MS,
  until,
  WebhookReceiver,
  World,
} from '@kimo/testing';
import { kimo, settingsOf } from '../cli/kimo-command';

const CHALL_MANAGER_SECRET = 'the-chall-manager-secret';
const dir = scratchDir();
const file = join(dir, 'event.kimo');
let stack: Stack;
let webhook: WebhookReceiver;
const world = new World(() => ({ stack, webhook }));

interface Played {
  readonly view: InstanceView;
  readonly flag: string;
}
let live: Played[];
let stopped: Played;
let ctfdInstance: PluginInstance;
/** The last ids that two subscribers had: one from before the backup, and one from after it. */
let lastIds: { early: string; late: string };
let eventsAtBackup: InstanceEvent[];
let undelivered: InstanceEvent;
let deliveriesBeforeRestore: number;

/** Every install is new in all but the platform's settings. */
async function install(name: string): Promise<void> {
  stack = await startStack({
    nodes: 'real',
    dir: join(dir, name),
    cluster: { fastDisk: true },
    env: {
      KIMO_WEBHOOK_URL: webhook.url,
      KIMO_WEBHOOK_SECRET: webhook.secret,
      KIMO_CHALL_MANAGER_SECRET: CHALL_MANAGER_SECRET,
      KIMO_MAX_INSTANCES_PER_TEAM: '2',
    },
  });
}

const plugin = (): ChallManagerPlugin => new ChallManagerPlugin(stack.adapterUrl(), CHALL_MANAGER_SECRET);
const viewOf = async (name: string): Promise<InstanceView> =>
  (await world.admin.get<InstanceView>(`/instances/${name}`)).body;
const inPod = async (name: string, script: string): Promise<string> => world.exec(await world.podOf(name), script);
const verdictOn = async ({ view, flag }: Played, team = view.team): Promise<string> =>
  (await world.adapter.post<{ result: string }>('/flags/verify', { template: view.template, team, flag })).body.result;
const hasDelivered = (name: string, kind: string): Promise<boolean> =>
  until(() => webhook.kindsOf(name).includes(kind));

async function play(template: string, team: string): Promise<Played> {
  const view = await world.as({ team }).start(template);
  await hasDelivered(view.name, 'running');
  return { view, flag: await inPod(view.name, 'printf %s "$FLAG"') };
}

async function extend({ view }: Played, ttl: string): Promise<Played['view']> {
  return (await world.admin.patch<InstanceView>(`/instances/${view.name}/extend`, { ttl })).body;
}

async function runEvent(): Promise<void> {
  await Promise.all([world.secret('pattern', 'flag{web}'), world.secret('static', 'flag{first}')]);
  await world.api(CONFIG_MAPS).create({ metadata: { name: 'page' }, data: { text: 'as it was' } });
  const container = { flag: { env: 'FLAG' } };
  const env = [{ name: 'TEXT', valueFrom: { configMapKeyRef: { name: 'page', key: 'text' } } }];
  const personal = { flagSecretRef: { name: 'pattern' }, flagMode: 'perInstance', ttl: '1h' } as const;
  await Promise.all([
    world.template('web', { ...personal, container: { ...container, env } }),
    world.template('pwn', { flagSecretRef: { name: 'static' }, container, ttl: '1h', maxInstances: 1 }),
    world.template('bound', { ...personal, container }),
  ]);
  const binding = { id: '7', scenario: 'bound', timeout: '3000s' };
  await eventually(async () => expect((await plugin().call('POST', '/api/v1/challenge', binding)).status).toBe(200));
  const subscriber = await world.adapter.events<InstanceEvent>();

  const launch = plugin().call('POST', '/api/v1/instance', { challengeId: '7', sourceId: '42' });
  const [redWeb, redPwn, blueWeb, greenWeb] = await Promise.all([
    play('web', 'red'),
    play('pwn', 'red'),
    play('web', 'blue'),
    play('web', 'green'),
  ]);
  ctfdInstance = (await launch).body;
  const early = (await subscriber.next()).id ?? '';
  stopped = greenWeb;
  await world.as({ team: 'green' }).delete(`/instances/${stopped.view.name}`);
  await hasDelivered(stopped.view.name, 'deleted');
  // Red's instance goes on with a revision and a flag that the template no longer has.
  await world.kubectl(['patch', 'secret', 'static', '-p', '{"stringData":{"flag":"flag{second}"}}']);
  await until(async () => (await viewOf(redPwn.view.name)).outdated);
  webhook.fail(503, ({ type }) => type === 'io.kimo.instance.extended');
  await extend(blueWeb, '2h');
  undelivered = (await subscriber.next(({ data }) => data.type === 'io.kimo.instance.extended')).data;
  live = await Promise.all(
    [redWeb, redPwn, blueWeb].map(async (each) => ({ ...each, view: await viewOf(each.view.name) })),
  );

  expect(await kimo(`backup ${file} --json`, settingsOf(world))).toMatchObject({
    code: 0,
    json: { templates: 3, instances: 4, events: subscriber.messages.length },
  });
  eventsAtBackup = subscriber.messages.map(({ data }) => data);

  // The event goes on after the backup, and these events are lost with the cluster.
  for (let hours = 2; hours < 32; hours++) await extend(redWeb, `${hours}h`);
  await until(() => subscriber.messages.length === eventsAtBackup.length + 30);
  lastIds = { early, late: subscriber.messages.at(-1)?.id ?? '' };
  subscriber.close();
}

let sentBeforeDisaster: InstanceEvent[];

beforeAll(async () => {
  webhook = await WebhookReceiver.start();
  explainFailures(() =>
    stack
      .replicas()
      .flatMap((replica) => replica.warningsAndErrors().slice(-10))
      .join('\n'),
  );
  await install('first');
  await runEvent();
  await stack.stop();
  sentBeforeDisaster = webhook.deliveries.map(({ event }) => event);
  deliveriesBeforeRestore = webhook.deliveries.length;
  await webhook.recover();

  await install('second');
  expect(await kimo(`restore ${file} --json`, settingsOf(world))).toMatchObject({ code: 0, json: { instances: 4 } });
  for (const { view } of live) await until(async () => (await viewOf(view.name)).phase === 'Running');
}, START_TIMEOUT_MS);

afterAll(async () => {
  await webhook?.stop();
  await stack?.stop();
  rmSync(dir, { recursive: true, force: true });
});

describe('after the cluster and NATS are destroyed in mid-event, and a backup is restored on new ones', () => {
  it('the file was readable by its owner alone', () => {
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  it('every team has its instance, with its flag, revision and expiry', async () => {
    expect(live.map(({ view }) => view.outdated)).toEqual([false, true, false]);
    for (const { view, flag } of live) {
      const { body } = await world.as({ team: view.team ?? '' }).get<InstanceView>(`/instances/${view.name}`);
      expect(body).toEqual({ ...view, endpoints: [expect.anything()] });
      expect(await inPod(view.name, 'printf %s "$FLAG"')).toBe(flag);
      await eventually(async () =>
        expect(await (await fetch(body.endpoints[0]?.url ?? '')).text()).toContain('KIMO demo'),
      );
    }
    expect(await inPod(live[0]?.view.name ?? '', 'echo $TEXT')).toBe('as it was\n');
    expect(await world.instances.get(stopped.view.name)).toBeUndefined();
  });

  it('every earlier flag verifies for its team, and as shared for another', async () => {
    expect(await Promise.all([...live, stopped].map((each) => verdictOn(each)))).toEqual(Array(4).fill('correct'));
    expect(await verdictOn(stopped, 'red')).toBe('shared');
  });

  it('the platform finds its challenge and its instance', async () => {
    expect((await plugin().call('GET', '/api/v1/challenge/7')).body).toMatchObject({
      scenario: 'bound',
      timeout: '3000s',
    });
    const { since, until: expiry, flags } = ctfdInstance;
    expect(flags).toEqual([expect.stringContaining('flag{web')]);
    await eventually(async () =>
      expect((await plugin().call('GET', '/api/v1/instance/7/42')).body).toMatchObject({ since, until: expiry, flags }),
    );
  });

  it('the restored instances count toward quotas and caps', async () => {
    const start = (team: string, template: string) => world.as({ team }).post('/instances', { template });
    expect(await start('red', 'bound')).toMatchObject({ status: 409, body: { code: 'quota_exceeded' } });
    expect(await start('blue', 'web')).toMatchObject({ status: 200, body: { name: live[2]?.view.name } });
    const queued = (await start('blue', 'pwn')).body as InstanceView;
    await until(async () => (await viewOf(queued.name)).reason === 'AtCapacity');
  });

  it('the platform gets the event that it had not taken, none that it had, and then the new addresses', async () => {
    const delivered = (): InstanceEvent[] =>
      webhook.deliveries.slice(deliveriesBeforeRestore).map(({ event }) => event);
    for (const { view } of live) {
      const running = await until(() =>
        delivered().find(({ subject, type }) => subject === view.name && type === 'io.kimo.instance.running'),
      );
      expect(running.data.endpoints).toEqual((await viewOf(view.name)).endpoints);
      const earlier = sentBeforeDisaster.filter(({ subject }) => subject === view.name);
      expect(running.data.sequence).toBeGreaterThan(Math.max(...earlier.map(({ data }) => data.sequence)) + 30);
    }
    const knownIds = new Set(sentBeforeDisaster.map(({ id }) => id));
    expect(delivered().filter(({ id }) => knownIds.has(id))).toEqual([undelivered]);
    expect(webhook.kindsOf(undelivered.subject)).toEqual(['creating', 'running', 'extended', 'unhealthy', 'running']);
  });

  it("a subscriber's Last-Event-ID skips nothing and repeats nothing, though it is from after the backup", async () => {
    // The new log grows past the old one's end before the subscribers come back.
    const [first] = live as [Played];
    for (let hours = 2; hours < 42; hours++) await extend(first, `${hours}h`);
    const { expiresAt } = await viewOf(first.view.name);
    const readFrom = async (id: string): Promise<{ id?: string; data: InstanceEvent }[]> => {
      const subscriber = await world.adapter.events<InstanceEvent>({ 'last-event-id': id });
      const last = await subscriber.next(({ data }) => data.data.expiresAt === expiresAt);
      subscriber.close();
      return subscriber.messages.slice(0, subscriber.messages.indexOf(last) + 1);
    };
    const all = await readFrom('0');
    const fresh = all.slice(eventsAtBackup.length);
    expect(all.slice(0, eventsAtBackup.length).map(({ data }) => data)).toEqual(eventsAtBackup);
    expect(Number(fresh[0]?.id)).toBeGreaterThan(Number(lastIds.late));
    expect(await readFrom(lastIds.late)).toEqual(fresh);
    expect(await readFrom(lastIds.early)).toEqual(all.slice(1));
    expect(await readFrom(fresh[0]?.id ?? '')).toEqual(fresh.slice(1));
  });

  it('a reset keeps the flag, and a stop leaves nothing behind', async () => {
    const [{ view, flag }] = live as [Played];
    const red = world.as({ team: 'red' });
    expect((await red.post<InstanceView>(`/instances/${view.name}/reset?wait=120s`)).body.phase).toBe('Running');
    expect(await inPod(view.name, 'printf %s "$FLAG"')).toBe(flag);
    await red.delete(`/instances/${view.name}`);
    await eventually(async () => expect(await world.leftovers(view.name)).toEqual([]));
    await hasDelivered(view.name, 'deleted');
  });
});
