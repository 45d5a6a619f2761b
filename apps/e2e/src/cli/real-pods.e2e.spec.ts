import { DEMO_IMAGE } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { eventually, until, useKimo, type World } from '@kimo/testing';
import { type DoctorReport, kimo, settingsOf, statusesOf } from './kimo-command';

const FENCE = ['fence-instances', 'fence-api', 'fence-ports'];
const all = (status: string, names: readonly string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, status]));

async function canariesIn(world: World): Promise<string[]> {
  const names = await world.kubectl(['get', 'kimo,pod,deployment,service,networkpolicy', '-o', 'name']);
  return names.split('\n').filter((name) => name.includes('kimo-doctor'));
}

describe('on a node that enforces NetworkPolicy', () => {
  const world = useKimo();

  it('kimo doctor finds that players connect and the fence holds, and leaves nothing', async () => {
    const { code, json } = await kimo<DoctorReport>('doctor --json', settingsOf(world));
    expect(json.checks.filter(({ status }) => status === 'fail')).toEqual([]);
    expect(statusesOf(json)).toMatchObject(
      all('pass', [
        'players-http',
        'players-tcp',
        ...FENCE,
        'fence-node',
        'fence-icmp',
        'egress-instances',
        'egress-api',
        'clean-up',
      ]),
    );
    expect([code, await canariesIn(world)]).toEqual([0, []]);
  });

  it('kimo doctor hides its canaries from players, and removes them on Ctrl-C', async () => {
    const run = kimo<DoctorReport>('doctor --json', settingsOf(world));
    await until(async () => (await world.pods.list()).length > 0);
    const [seenByAdmin, seenByPlayer] = await Promise.all([
      world.admin.get('/templates'),
      world.as({ team: 'red' }).get('/templates'),
    ]);
    run.interrupt();
    expect(await run).toMatchObject({ code: 130, json: { healthy: false } });
    expect([JSON.stringify(seenByAdmin.body), seenByPlayer.body]).toEqual([
      expect.stringContaining('kimo-doctor'),
      { items: [] },
    ]);
    expect(await canariesIn(world)).toEqual([]);
  });

  it('an imported Compose file runs, and kimo rehearse connects to it', async () => {
    const compose = `
services:
  web:
    image: ${DEMO_IMAGE}
    ports: ['8080:8080']
    depends_on: [my_db]
    environment: {FLAG: 'ctf{test}', DB_HOST: my_db, PRICE: '$$(FLAG) $$$$'}
  my_db:
    image: ${DEMO_IMAGE}
    expose: [8080]`;
    await world.secret('shop-flag', 'ctf{real}');
    await world.kubectl(['apply', '-f', '-'], (await kimo('import - --name shop', {}, compose)).stdout);
    await until(async () => (await world.admin.get<{ ready?: boolean }>('/templates/shop')).body.ready);
    const [started, rehearsed] = await Promise.all([
      kimo<InstanceView>('instances start shop --team red --json', settingsOf(world)),
      kimo('rehearse --teams 1 --template shop --json', settingsOf(world)),
    ]);
    const pod = await world.podOf(started.json.name, 'web');
    // kube-proxy may not know the database's Service yet.
    expect(await eventually(() => world.exec(pod, 'nc -w 5 $DB_HOST 8080 -e true && echo "$FLAG $PRICE"'))).toBe(
      'ctf{real} $(FLAG) $$\n',
    );
    expect(rehearsed).toMatchObject({ code: 0, json: { milliseconds: { connected: { teams: 1 } } } });
  });
});

describe('on a node that ignores NetworkPolicy', () => {
  const world = useKimo({ cluster: { enforcePolicy: false } });

  it('kimo install stops before it changes anything', async () => {
    const settings = `--set KIMO_HELPER_IMAGE=${DEMO_IMAGE} --set KIMO_NATS_URL=nats://own.example:4222`;
    const env = { ...settingsOf(world), PATH: world.cluster.path };
    const { code, stderr } = await kimo(`install --image ${DEMO_IMAGE} --domain ctf.example ${settings}`, env);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/nothing was changed.*does not enforce NetworkPolicy/s)]);
    expect(await world.kubectl(['get', 'deployments,secrets', '--namespace=kimo-system', '-o', 'name'])).toBe('');
  });

  it('kimo doctor fails the fence, and warns of the node', async () => {
    const { code, json } = await kimo<DoctorReport>('doctor --json', settingsOf(world));
    expect(statusesOf(json)).toMatchObject({
      ...all('fail', FENCE),
      'fence-node': 'warn',
      'egress-instances': 'fail',
      'players-http': 'pass',
      'clean-up': 'pass',
    });
    expect(json.checks.filter(({ message }) => message.includes('does not enforce NetworkPolicy'))).toHaveLength(
      FENCE.length,
    );
    expect(code).toBe(1);
  });
});
