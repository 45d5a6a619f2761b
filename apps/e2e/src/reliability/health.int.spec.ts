import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BusConnection, LogTailStore } from '@kimo/bus';
import type {
  ActivityReport,
  AdminHealthView,
  HealthIssue,
  HealthIssueCode,
  HealthView,
  HistoryPage,
} from '@kimo/contracts';
import { SERVICES } from '@kimo/stack';
import { ApiClient, connectToBus, EventPublisher, eventually, START_TIMEOUT_MS, until, useKimo } from '@kimo/testing';
import { type DoctorReport, kimo as cli, settingsOf } from '../cli/kimo-command';

const MIB = 1024 ** 2;
const kimo = useKimo({ replicas: 0, env: { KIMO_NATS_STORAGE: '8Mi' } });
let publisher: EventPublisher;
let adapterBus: BusConnection;

const adapters = () => kimo.stack.replicas('backend-adapter');
const publicHealth = async (): Promise<HealthView> =>
  (await new ApiClient(kimo.stack.gatewayUrl()).get<HealthView>('/health')).body;
const adminHealth = async (): Promise<AdminHealthView> => (await kimo.admin.get<AdminHealthView>('/admin/health')).body;
const waitForIssue = (code: HealthIssueCode, cause = ''): Promise<HealthIssue> =>
  until(async () => (await adminHealth()).issues.find((issue) => issue.code === code && issue.cause.includes(cause)));
const waitUntilHealthy = (): Promise<void> =>
  eventually(async () =>
    expect(await publicHealth()).toEqual({ status: 'ok', checks: { cluster: true, bus: true, backend: true } }),
  );

async function restartNats(maxFileStore: string, { wipe = false } = {}): Promise<void> {
  const { nats, dir } = kimo.stack;
  await nats.kill();
  const file = join(dir, 'nats/nats.conf');
  const others = readFileSync(file, 'utf8').replace(/^jetstream .*\n/m, '');
  writeFileSync(file, `${others}jetstream { max_file_store: ${maxFileStore} }\n`);
  if (wipe) rmSync(join(dir, 'nats/data'), { recursive: true });
  await nats.start();
}

/**
 * Waits until the metrics of both adapters give the issue's cause and time, and returns the issue as it then is. Replicas
 * that notice an issue together take a moment to agree on the earlier time.
 */
function expectInMetrics({ code, cause }: HealthIssue): Promise<HealthIssue> {
  return eventually(async () => {
    const issue = await waitForIssue(code, cause);
    const sample = `kimo_health_issue_since_seconds{code="${code}",cause="${cause}"} ${Date.parse(issue.since) / 1_000}\n`;
    for (const adapter of adapters()) expect(await adapter.metrics()).toContain(sample);
    return issue;
  });
}

async function doctor(): Promise<Record<string, string>> {
  const { json } = await cli<DoctorReport>('doctor --no-canaries --json', settingsOf(kimo));
  return Object.fromEntries(json.checks.map(({ name, status, message }) => [name, `${status}: ${message}`]));
}

beforeAll(async () => {
  await restartNats('8MB');
  await Promise.all([...SERVICES, 'backend-adapter' as const].map((service) => kimo.stack.addReplica(service)));
  publisher = new EventPublisher(kimo.stack);
  adapterBus = connectToBus(kimo.stack, 'backend-adapter');
  await kimo.secret('flag', 'ctf{health}');
  await kimo.template('web', {
    flagMode: 'perInstance',
    flagSecretRef: { name: 'flag' },
    container: { flag: { env: 'FLAG' } },
  });
}, START_TIMEOUT_MS);

afterAll(() => Promise.all([publisher?.close(), adapterBus?.onApplicationShutdown()]));

it('reports a webhook that answers 401 and then is down, the same on both adapters and after a restart', async () => {
  await waitUntilHealthy();
  kimo.webhook.fail(401);
  await publisher.publish('refused', { count: 2 });
  const issue = await waitForIssue('delivery_failing');
  const { since } = issue;
  expect(issue).toMatchObject({
    cause: 'the webhook answered 401',
    detail: expect.stringContaining('Events that wait: 2.'),
  });
  await kimo.webhook.stop();

  const [, down] = await Promise.all([adapters()[0]?.restart(), waitForIssue('delivery_failing', 'cannot be reached')]);
  expect(down).toMatchObject({ since, detail: expect.stringContaining('ECONNREFUSED 127.0.0.1') });
  await expectInMetrics(down);
  expect(await publicHealth()).toEqual({
    status: 'degraded',
    checks: { cluster: true, bus: true, backend: true },
    issues: [{ code: 'delivery_failing', severity: 'critical', since, cause: 'the webhook cannot be reached' }],
  });
  expect((await kimo.as({ team: 'red' }).get('/admin/health')).status).toBe(403);
  expect(await doctor()).toMatchObject({
    storage: expect.stringMatching(/^pass: .* of 8 MiB/),
    delivery: expect.stringContaining(`fail: the webhook cannot be reached, since ${since}`),
  });

  await kimo.webhook.recover();
  await waitUntilHealthy();
});

it("pages a team's history, and refuses a bad page size or cursor", async () => {
  await publisher.publish('paged', { count: 5, team: 'paged' });
  const pages: number[][] = [];
  for (let query: string | undefined = ''; query !== undefined;) {
    const { items, next }: HistoryPage = (
      await kimo.admin.get<HistoryPage>(`/admin/history?team=paged&limit=2${query}`)
    ).body;
    pages.push(items.map(({ data }) => data.sequence));
    query = next && `&before=${next}`;
  }
  expect(pages).toEqual([[4, 5], [2, 3], [1]]);
  for (const query of ['limit=0', 'limit=1001', 'limit=1.5', 'before=x', 'before=1&before=2'])
    expect([query, (await kimo.admin.get(`/admin/history?team=paged&${query}`)).status]).toEqual([query, 400]);
});

it('lets log tails give way, warns before the storage is full, says when it is, and loses no event', async () => {
  const tails = new LogTailStore(adapterBus);
  const controllerBus = connectToBus(kimo.stack, 'instance-controller');
  await until(() => controllerBus.isConnected);
  for (let index = 0; index < 100; index++) {
    const logs = [{ container: 'main', text: 'x'.repeat(20_000) }];
    await new LogTailStore(controllerBus).put({
      instance: `ended-${index}`,
      uid: 'uid',
      isFinal: true,
      logs,
      previous: [],
    });
  }
  await controllerBus.onApplicationShutdown();
  expect([await tails.get('ended-0'), await tails.get('ended-99')]).toEqual([undefined, expect.anything()]);
  expect(await waitForIssue('stream_at_limit')).toMatchObject({ detail: expect.stringContaining('KIMO_LOGS') });
  expect((await publicHealth()).status).toBe('ok');

  const message = 'x'.repeat(MIB / 8);
  await publisher.publish('large', { count: 52, team: 'large', message });
  await expectInMetrics(await waitForIssue('storage_low'));
  await eventually(async () => expect(await tails.get('ended-80')).toBeUndefined());
  await until(() => kimo.eventsOf('large').length === 52);

  await expect(publisher.publish('larger', { count: 50, team: 'large', message })).rejects.toThrow();
  // The last log tails now make room, which more events take.
  await eventually(async () => expect(await tails.get('ended-99')).toBeUndefined());
  await expect(publisher.publish('largest', { count: 50, team: 'large', message })).rejects.toThrow();
  // A start works without the event log, and a stop deletes the pods, while the events wait in the instance.
  const red = kimo.as({ team: 'red' });
  const { name } = await red.start('web');
  await red.delete(`/instances/${name}`);
  await eventually(async () => expect(await kimo.leftovers(name)).toEqual([`ChallengeInstance/${name}`]));
  const full = await expectInMetrics(await waitForIssue('storage_full'));
  const stuck = await expectInMetrics(await waitForIssue('outbox_stuck', 'storage is full'));
  expect(stuck.since).toBe((await kimo.instances.get(name))?.status?.events?.[0]?.time);
  await eventually(async () => expect((await adminHealth()).backlog?.inOutboxes).toBe(3));
  expect(await adapters()[0]?.metrics()).toMatch(/^kimo_delivery_backlog [1-9]/m);
  expect(await doctor()).toMatchObject({
    storage: expect.stringContaining(`fail: JetStream's storage is full, since ${full.since}`),
    delivery: expect.stringContaining(`since ${stuck.since}`),
  });

  await restartNats('64MB');
  await eventually(() => expect(kimo.webhook.kindsOf(name)).toEqual(['creating', 'running', 'deleted']));
  await eventually(async () =>
    expect((await adminHealth()).issues.filter(({ severity }) => severity === 'critical')).toEqual([]),
  );
  const { body } = await kimo.admin.get<HistoryPage>('/admin/history?team=paged');
  expect(body.items).toHaveLength(5);
});

it('says since when NATS is away, and forgets the history and the charts of a log that NATS has lost', async () => {
  await kimo.stack.nats.kill();
  await eventually(async () =>
    expect(await publicHealth()).toMatchObject({ status: 'degraded', issues: [{ code: 'bus_disconnected' }] }),
  );
  await restartNats('64MB', { wipe: true });
  await waitUntilHealthy();
  await eventually(() => publisher.publish('new', { count: 1, team: 'paged' }));
  await eventually(async () => {
    const { body } = await kimo.admin.get<HistoryPage>('/admin/history?team=paged');
    expect(body.items.map(({ subject }) => subject)).toEqual(['new']);
  });
  await eventually(async () => expect((await kimo.admin.get<ActivityReport>('/admin/activity')).body.starts).toBe(0));
});
