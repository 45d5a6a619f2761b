import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { connect, type NatsConnection } from 'nats';
import { type ConnectionBatch, CAPTURES, CONNECTIONS, recordingSubject } from '@kimo/bus';
import type { InstanceEvent, InstanceView, StreamList } from '@kimo/contracts';
import { INSTANCE_FLAG_KEY, instanceSecretName, isPoolSpare } from '@kimo/domain';
import { CONFIG_MAPS, REVISIONS, secretValue } from '@kimo/kube';
import type { Service, Settings } from '@kimo/stack';
import { EventPublisher, eventually, scratchDir, until, useKimo } from '@kimo/testing';
import { kimo, settingsOf } from '../cli/kimo-command';
import { resealed } from './resealed';

// No check runs here: the test writes a check's result itself.
const world = useKimo({ replicas: { 'check-controller': 0 } });
const dir = scratchDir();
const file = join(dir, 'event.kimo');
const run = <T>(line: string, more: Settings = {}) => kimo<T>(line, { ...settingsOf(world), ...more });

// Together these fill several pages, and pass the 1,000 items of the admin lists.
const OLD_EVENTS = 1_100;
// One instance's events are delivered one at a time, so the old events are spread over many instances.
const OLD_INSTANCES = 44;
const CAPTURED = Buffer.from([0, 255, 254, 10, 128]);
const FORMULA = '=HYPERLINK("http://example.test";"x")';
let instances: InstanceView[];
let ended: InstanceView;
let endedFlag: string;
let revokedFlag: string;
let passedRevision: string | undefined;

async function withNats<T>(user: Service, task: (connection: NatsConnection) => Promise<T>): Promise<T> {
  const { nats, secrets } = world.stack;
  const login = { servers: nats.url, user, pass: secrets.natsPasswords[user], inboxPrefix: `_INBOX.${user}` };
  const connection = await connect(login);
  return task(connection).finally(() => connection.close());
}

async function publishEvents(name: string, count: number, message = ''): Promise<void> {
  const publisher = new EventPublisher(world.stack);
  await publisher.publish(name, { count, message }).finally(() => publisher.close());
}

const flagOf = async (name: string): Promise<string> =>
  secretValue(
    await world.secrets.get(instanceSecretName(await until(() => world.instances.get(name)))),
    INSTANCE_FLAG_KEY,
  ) ?? '';
const verdictOn = async (team: string, flag: string): Promise<string> =>
  (await world.adapter.post<{ result: string }>('/flags/verify', { template: 'web', team, flag })).body.result;
const listStreams = (): Promise<StreamList> =>
  eventually(async () => {
    const { status, body } = await world.admin.get<StreamList>('/admin/streams');
    expect(status).toBe(200);
    return body;
  });

/** The records of one stream in a backup file. */
function messagesIn(backup: string, stream: string): unknown[] {
  const records = gunzipSync(readFileSync(backup)).toString().trim().split('\n');
  return records
    .map((line) => JSON.parse(line))
    .flatMap((record) => (record.stream === stream ? [record.message] : []));
}

/** Crashes NATS, changes its data directory, and waits until KIMO works again. */
async function withNatsStopped(change: (data: string) => void): Promise<void> {
  await world.stack.nats.kill();
  change(join(world.stack.dir, 'nats/data'));
  await world.stack.nats.start();
  await world.stack.ready();
  await listStreams();
}

async function deleteResources(): Promise<void> {
  await world.kubectl(['delete', 'challengetemplates,challengesets', '--all']);
  await world.kubectl(['delete', 'challengeinstances,secrets,controllerrevisions', '--all', '--ignore-not-found']);
  await eventually(async () => expect(await world.instances.list()).toEqual([]));
}

/** What a refused restore must leave as it is. */
async function stateOfInstall(): Promise<unknown> {
  const names = await world.kubectl(['get', 'kimo,secrets,configmaps,controllerrevisions', '-o', 'name']);
  return [names, (await listStreams()).items];
}

beforeAll(async () => {
  mkdirSync(dir, { recursive: true });
  await Promise.all([world.secret('pattern', 'flag{web}'), world.secret('unrelated', 'not-for-the-backup')]);
  const flags = {
    flagSecretRef: { name: 'pattern' },
    flagMode: 'perInstance',
    container: { flag: { env: 'FLAG' } },
  } as const;
  await world.template('web', { ...flags, pool: { size: 1 } });
  await world.template('board', { instanceMode: 'shared', shared: { alwaysOn: true } });
  await world.sets.create({ metadata: { name: 'round' }, spec: { challenges: ['web', 'board'] } });

  // The template's first revision passes its check, and its second waits behind the gate.
  await world.template('gated', { ...flags, check: { image: 'solver', gate: true } }, { wait: false });
  passedRevision = await eventually(async () => {
    const template = await until(() => world.templates.get('gated'));
    const target = await until(() => template.status?.checkTarget, { timeoutMs: 0 });
    const finishedAt = new Date().toISOString();
    const check = { ...target, result: 'Passed', finishedAt, message: 'ok', passedRevision: target.revision } as const;
    await world.templates.replaceStatus({ ...template, status: { ...template.status, check } });
    return target.revision;
  });
  await until(async () => (await world.templates.get('gated'))?.status?.ready);
  await world.kubectl([
    'patch',
    'challengetemplate',
    'gated',
    '--type=merge',
    '-p',
    '{"spec":{"container":{"args":["broken"]}}}',
  ]);
  await until(async () => (await world.templates.get('gated'))?.status?.checkTarget?.revision !== passedRevision);

  for (let at = 0; at < OLD_INSTANCES; at++)
    await publishEvents(`old-${at}`, OLD_EVENTS / OLD_INSTANCES, 'x'.repeat(500));
  ended = await world.as({ team: '007' }).start('web');
  await until(() => world.webhook.kindsOf(ended.name).includes('running'));
  endedFlag = await flagOf(ended.name);
  await world.admin.delete(`/instances/${ended.name}`);
  await until(() => world.webhook.kindsOf(ended.name).includes('deleted'));
  const spec = {
    templateRef: 'web',
    team: '12345678901234567890',
    teamName: FORMULA,
    player: 'p',
    playerName: 'Zoë 王',
  };
  await world.instances.create({ metadata: { name: 'named' }, spec });
  await until(() => world.webhook.kindsOf('named').includes('running'));
  revokedFlag = await flagOf('named');
  expect(await verdictOn(spec.team, endedFlag)).toBe('shared');
  await world.admin.post('/admin/flags/revoke', { flag: revokedFlag });

  await withNats('router', async (connection) => {
    for (let batch = 0; batch < 12; batch++) {
      const connections = Array.from(
        { length: 100 },
        (_, at) => [100 * batch + at + 1, 'http', '192.0.2.1', 1e12, 1e12 + 1, 2, 3] as const,
      );
      const record: ConnectionBatch = {
        writer: 'w',
        totals: { connections: 100 * (batch + 1), captureBytes: 0 },
        connections,
      };
      await connection.jetstream().publish(recordingSubject(CONNECTIONS, ended.name), JSON.stringify(record));
    }
    await connection.jetstream().publish(recordingSubject(CAPTURES, 'named'), CAPTURED, { msgID: 'chunk' });
  });
  // The oldest events have aged out, and one was deleted by hand.
  await until(async () => (await listStreams()).deliveredUpTo > OLD_EVENTS);
  await withNats('backend-adapter', async (connection) => {
    const { streams } = await connection.jetstreamManager();
    await streams.purge('KIMO_EVENTS', { seq: 21 });
    await streams.deleteMessage('KIMO_EVENTS', 500);
  });
  instances = await eventually(async () => {
    const { items } = (await world.admin.get<{ items: InstanceView[] }>('/instances')).body;
    expect(items.map(({ phase }) => phase)).toEqual(['Running', 'Running']);
    expect((await world.instances.list()).filter(isPoolSpare)).toHaveLength(1);
    return items;
  });
}, 300_000);

afterAll(() => rmSync(dir, { recursive: true, force: true }));

describe('kimo export', () => {
  const out = join(dir, 'export');
  const rowsOf = (name: string): Record<string, unknown>[] =>
    readFileSync(join(out, `${name}.jsonl`), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const cellsOf = (name: string): Record<string, string>[] =>
    parse(readFileSync(join(out, `${name}.csv`)), { bom: true, columns: true });

  it('writes every row in both formats, past the limits of the admin lists, and no flag', async () => {
    const events = (await listStreams()).items.at(-1)?.messages;
    const counts = { instances: OLD_INSTANCES + 3, events, sharedFlags: 1, connections: 1_200 };
    expect(await run(`export ${out} --json`, { KUBECONFIG: undefined })).toMatchObject({ code: 0, json: counts });
    expect(events).toBeGreaterThan(1_000);
    for (const read of [rowsOf, cellsOf])
      expect(['instances', 'events', 'shared-flags', 'connections'].map((name) => read(name).length)).toEqual(
        Object.values(counts),
      );
    expect(readdirSync(out)).toHaveLength(8);
    for (const name of readdirSync(out)) expect(readFileSync(join(out, name), 'utf8')).not.toContain('flag{');
    expect(rowsOf('instances')).toContainEqual(
      expect.objectContaining({ name: ended.name, team: '007', reason: 'Deleted', endedAt: expect.any(String) }),
    );
    expect(rowsOf('connections')[0]).toMatchObject({
      instance: ended.name,
      team: '007',
      client: '192.0.2.1',
      bytesOut: 3,
    });
  });

  it('keeps names and ids as text in the CSV, and as they are in JSON', () => {
    expect(readFileSync(join(out, 'instances.csv'), 'utf8')).toMatch(/^\uFEFF/);
    const named = { name: 'named', playerName: 'Zoë 王' };
    const quoted = { team: "'12345678901234567890", teamName: `'${FORMULA}`, endedAt: '' };
    expect(cellsOf('instances')).toContainEqual(expect.objectContaining({ ...named, ...quoted }));
    expect(rowsOf('instances')).toContainEqual(expect.objectContaining({ ...named, teamName: FORMULA, endedAt: null }));
    expect(cellsOf('shared-flags')).toMatchObject([{ submittedByTeamName: `'${FORMULA}`, issuedToTeam: "'007" }]);
  });

  it('leaves no file when it is refused', async () => {
    const refused = join(dir, 'refused');
    expect(await run(`export ${refused}`, { KIMO_ADMIN_TOKEN: 'wrong' })).toMatchObject({ code: 1 });
    expect(readdirSync(refused)).toEqual([]);
  });
});

describe('kimo backup', () => {
  it('holds no spare, and no Secret that nothing names', async () => {
    expect(await run(`backup ${file} --json`)).toMatchObject({
      code: 0,
      json: { templates: 3, sets: 1, instances: 2 },
    });
    const content = gunzipSync(readFileSync(file)).toString();
    const spare = (await world.instances.list()).find(isPoolSpare);
    expect(content).toContain('"name":"pattern"');
    for (const name of [spare?.metadata.name, 'unrelated']) expect(content).not.toContain(`"name":"${name}`);
  });

  it('refuses the wrong namespace or a missing folder, and keeps the last backup', async () => {
    const before = readFileSync(file);
    expect(await Promise.all([run(`backup ${file} -n default`), run(`backup ${dir}/nowhere/x`)])).toMatchObject([
      { code: 2, stderr: expect.stringContaining('pass -n kimo') },
      { code: 2, stderr: expect.stringContaining('its folder does not exist') },
    ]);
    expect(readFileSync(file).equals(before)).toBe(true);
  });
});

describe("the gateway's routes for streams", () => {
  it('are for admins, and write nothing unless a restore was started in the cluster', async () => {
    const before = await listStreams();
    expect((await world.as({ team: 'red' }).get('/admin/streams/KIMO_EVENTS/messages')).status).toBe(403);
    expect((await world.admin.get('/admin/streams/KV_kimo-sign-ins/messages')).status).toBe(404);
    const items = [{ sequence: 1, subject: '$KV.kimo-flags.key', text: '{}' }];
    const replies = await Promise.all([
      world.admin.post('/admin/streams/KIMO_EVENTS/clear', { firstSequence: 1 }),
      world.admin.post('/admin/streams/KV_kimo-flags/messages', { items }),
      world.admin.post('/admin/streams/skip-delivered', { upTo: 1 }),
    ]);
    expect(replies.map(({ status }) => status)).toEqual([403, 403, 403]);
    expect(await listStreams()).toEqual(before);
  });
});

describe('kimo restore', () => {
  const refusal = (code: number, words: string): object => ({ code, stderr: expect.stringContaining(words) });

  it('refuses an install that has resources, or only events', async () => {
    expect(await run(`restore ${file}`)).toMatchObject(refusal(1, 'not empty: it has ChallengeTemplate board'));
    await deleteResources();
    expect(await run(`restore ${file}`)).toMatchObject(refusal(1, 'its event log has events of old'));
    expect(await run(`backup ${file}`)).toMatchObject(refusal(1, 'Did you mean kimo restore?'));
  });

  it('refuses a damaged or newer backup, and a Secret that differs, before it changes anything', async () => {
    await withNatsStopped((data) => rmSync(data, { recursive: true }));
    await publishEvents('kimo-doctor-abc123-target', 3);
    await world.secret('pattern', 'flag{another}');
    const before = await stateOfInstall();
    const packed = readFileSync(file);
    const content = gunzipSync(packed).toString();
    const restoreFrom = (name: string, bytes: Buffer | string) => {
      writeFileSync(join(dir, name), bytes);
      return run(`restore ${join(dir, name)}`);
    };
    expect(
      await Promise.all([
        restoreFrom('truncated', packed.subarray(0, -100)),
        restoreFrom('newer', gzipSync(content.replace('"version":1', '"version":2'))),
        restoreFrom('new-field', resealed(content.replace('"flagMode"', '"fromTheFuture":1,"flagMode"'))),
        restoreFrom('new-stream', resealed(content.replace('"stream":"KIMO_CAPTURES"', '"stream":"KIMO_FUTURE"'))),
        run(`restore ${file}`),
      ]),
    ).toMatchObject([
      refusal(2, 'damaged or incomplete'),
      refusal(2, 'from a newer KIMO'),
      refusal(1, 'unknown field "spec.fromTheFuture"'),
      refusal(1, 'no stream KIMO_FUTURE'),
      refusal(1, 'Secret pattern that differs'),
    ]);
    expect(await stateOfInstall()).toEqual(before);
    await world.kubectl(['patch', 'secret', 'pattern', '-p', '{"stringData":{"flag":"flag{web}"}}']);
  });

  /** Runs a restore through a proxy that loses the gateway after the first page of events. */
  async function restoreUntilGatewayIsLost(): Promise<unknown> {
    let pages = 0;
    const proxy = createServer((request, response) => {
      const { method = '', url = '' } = request;
      if (method === 'POST' && url.endsWith('KIMO_EVENTS/messages') && ++pages > 1) return void response.destroy();
      void text(request).then(async (body) => {
        const reply = await world.admin.request(method, url.replace('/api/v1', ''), body || undefined);
        response.writeHead(reply.status).end(JSON.stringify(reply.body));
      });
    });
    await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
    const { port } = proxy.address() as AddressInfo;
    return run(`restore ${file}`, { KIMO_URL: `http://127.0.0.1:${port}` }).finally(() => proxy.close());
  }

  /** Runs a restore as a ServiceAccount that may do only these things, and so fails at the first other write. */
  async function restoreWithRights(name: string, resources: string, verbs: string): Promise<unknown> {
    const kinds = 'challengetemplates,challengesets,challengeinstances,controllerrevisions,secrets,configmaps';
    await world.kubectl(['create', 'serviceaccount', name]);
    const roles = { [`${name}-all`]: [kinds, 'get,list,create'], [name]: [resources, verbs] };
    for (const [role, [resource, verb]] of Object.entries(roles)) {
      await world.kubectl(['create', 'role', role, `--resource=${resource}`, `--verb=${verb}`]);
      await world.kubectl(['create', 'rolebinding', role, `--role=${role}`, `--serviceaccount=kimo:${name}`]);
    }
    const kubeconfig = JSON.parse(readFileSync(world.stack.kubeconfigOf('gateway'), 'utf8'));
    kubeconfig.users[0].user.token = (await world.kubectl(['create', 'token', name])).trim();
    writeFileSync(join(dir, name), JSON.stringify(kubeconfig));
    return run(`restore ${file}`, { KUBECONFIG: join(dir, name) });
  }

  it('can be run again after it was cut off in each of its steps', async () => {
    const delivered = world.webhook.deliveries.length;
    const step = async (): Promise<unknown> => (await world.api(CONFIG_MAPS).get('kimo-restore'))?.data?.step;
    const visible = async (): Promise<unknown> => (await world.admin.get<{ items: [] }>('/admin/templates')).body.items;

    const cutOff = await restoreUntilGatewayIsLost();
    expect(cutOff).toMatchObject(refusal(3, 'Run the same command again'));
    expect(cutOff).not.toMatchObject(refusal(3, 'NATS did not take'));
    expect([await step(), (await world.adapter.get('/events')).status]).toEqual(['streams', 503]);
    expect(await run(`backup ${dir}/during`)).toMatchObject(refusal(1, 'has not finished'));

    const writable = 'configmaps,secrets,challengetemplates/status';
    expect(await restoreWithRights('first', writable, 'patch,update')).toMatchObject(
      refusal(1, 'challengeinstances/status'),
    );
    expect([await step(), await visible()]).toEqual(['objects', []]);

    const more = `${writable},challengesets,controllerrevisions,challengeinstances,challengeinstances/status`;
    await restoreWithRights('second', `${more},challengetemplates`, 'patch,update');
    expect(await step()).toBe('release');

    expect(await run(`restore ${file} --json`)).toMatchObject({ code: 0, json: { templates: 3, instances: 2 } });
    expect(await step()).toBeUndefined();
    await eventually(async () => {
      const { items } = (await world.admin.get<{ items: InstanceView[] }>('/instances')).body;
      expect(items).toEqual(
        instances.map((view) => ({ ...view, createdAt: expect.any(String), endpoints: [expect.anything()] })),
      );
      const kinds = world.webhook.deliveries.slice(delivered).map(({ event }) => event.type.split('.').at(-1));
      expect(kinds.sort()).toEqual(['running', 'running', 'unhealthy', 'unhealthy']);
    });
  });

  it('has brought back every stream as it was, with revocations, gaps and bytes that are not text', async () => {
    const again = join(dir, 'again.kimo');
    expect(await run(`backup ${again}`)).toMatchObject({ code: 0 });
    const events = messagesIn(file, 'KIMO_EVENTS');
    expect(events[0]).toMatchObject({ sequence: 21 });
    expect(messagesIn(again, 'KIMO_EVENTS').slice(0, events.length)).toEqual(events);
    expect(messagesIn(again, CAPTURES.stream)).toMatchObject([{ base64: CAPTURED.toString('base64') }]);
    expect(messagesIn(again, CONNECTIONS.stream)).toHaveLength(12);
    expect([await verdictOn('007', endedFlag), await verdictOn('12345678901234567890', revokedFlag)]).toEqual([
      'correct',
      'incorrect',
    ]);
  });

  it('has kept a gated template on its last good revision, made no new revision, and filled the pool', async () => {
    await until(async () => (await world.templates.get('web'))?.status?.readySpares === 1);
    const { name } = await world.as({ team: 'late' }).start('gated');
    expect((await world.instances.get(name))?.status?.templateRevision).toBe(passedRevision);
    expect(await world.api(REVISIONS).list()).toHaveLength(4);
  });

  it('restores Kubernetes alone when NATS has survived, and the events go on', async () => {
    await deleteResources();
    const events = (await listStreams()).items.at(-1)?.messages ?? 0;
    const delivered = world.webhook.deliveries.length;
    expect(await run(`restore ${file} --keep-nats`)).toMatchObject({ code: 0 });
    await until(() =>
      world.webhook.deliveries
        .slice(delivered)
        .some(({ event }) => event.subject === 'named' && event.data.phase === 'Running'),
    );
    expect((await listStreams()).items.at(-1)?.messages).toBeGreaterThan(events);
  });
});

describe('a log that goes back to an older copy by other means', () => {
  it('gives a subscriber every new event, even from an adapter that has restarted since', async () => {
    const copy = join(dir, 'nats-copy');
    await withNatsStopped((data) => cpSync(data, copy, { recursive: true }));
    const subscriber = await world.adapter.events<InstanceEvent>();
    await publishEvents('lost', 5);
    const { id = '' } = await subscriber.next(({ data }) => data.subject === 'lost' && data.data.sequence === 5);

    const adapter = world.stack.replica('backend-adapter');
    await adapter.stop();
    await world.stack.nats.kill();
    const data = join(world.stack.dir, 'nats/data');
    rmSync(data, { recursive: true });
    cpSync(copy, data, { recursive: true });
    await world.stack.nats.start();
    await publishEvents('new', 8);
    await adapter.start();

    const resumed = await world.adapter.events<InstanceEvent>({ 'last-event-id': id });
    const last = await resumed.next(({ data }) => data.subject === 'new' && data.data.sequence === 8);
    resumed.close();
    expect(resumed.messages.filter(({ data }) => data.subject === 'new')).toHaveLength(8);
    expect(Number(resumed.messages[0]?.id)).toBeGreaterThan(Number(id));

    const next = await world.adapter.events<InstanceEvent>({ 'last-event-id': last.id ?? '' });
    await publishEvents('newer', 1);
    expect((await next.next()).data.subject).toBe('newer');
    next.close();
  });
});
