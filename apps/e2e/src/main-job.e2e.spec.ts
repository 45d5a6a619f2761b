import type { InstanceView } from '@kimo/contracts';
import { eventually, until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT } from './workloads/containers';

const kimo = useKimo({ env: LONG_PROBE_TIMEOUT });

async function page({ endpoints }: InstanceView, path = ''): Promise<string> {
  const response = await fetch(`${endpoints[0]?.url}${path}`, {
    headers: { connection: 'close' },
    signal: AbortSignal.timeout(20_000),
  });
  return response.text();
}

const viewOf = async (name: string): Promise<InstanceView> =>
  (await kimo.admin.get<InstanceView>(`/instances/${name}`)).body;
const inPhase = (name: string, phase: string): Promise<InstanceView> =>
  eventually(async () => {
    const view = await viewOf(name);
    expect(view).toMatchObject({ phase });
    return view;
  });

describe('a started challenge', () => {
  let instance: InstanceView;
  let firstReply: string;

  beforeAll(async () => {
    await kimo.secret('web-flag', 'ctf{static}\n');
    await kimo.template('web', { flagSecretRef: { name: 'web-flag' }, container: { flag: { env: 'FLAG' } } });
    instance = await kimo.as({ team: 'red' }).start('web');
    firstReply = await page(instance);
  });

  it('answers on the first connection', () => {
    expect(firstReply).toContain('KIMO demo challenge');
  });

  it('is hardened', async () => {
    const pod = await kimo.podOf(instance.name);
    expect(await kimo.exec(pod, 'id -u; grep -E "^(CapEff|CapBnd|NoNewPrivs|Seccomp):" /proc/self/status')).toMatch(
      /^1000\nCapEff:\s0+\nCapBnd:\s0+\nNoNewPrivs:\s1\nSeccomp:\s2\n$/,
    );
    await expect(kimo.exec(pod, 'touch /x')).rejects.toThrow('Read-only file system');
    expect(await kimo.exec(pod, 'echo scratch > /tmp/x; cat /tmp/x')).toBe('scratch\n');
    await expect(kimo.exec(pod, 'ls /var/run/secrets')).rejects.toThrow('No such file');
    const foreign = (await kimo.exec(pod, 'env'))
      .split('\n')
      .filter((line) => /^(?!KIMO_ENDPOINT_)\w*(_HOST|_PORT|_ADDR)\w*=./.test(line));
    expect(foreign).toEqual([]);
  });

  it('gives the flag to the container that asks, and to nothing else', async () => {
    expect(await kimo.exec(await kimo.podOf(instance.name), 'printf %s "$FLAG"')).toBe('ctf{static}');
    const stored = await kimo.kubectl(['get', 'kimo,deployments,pods,controllerrevisions,events', '-o', 'json']);
    const logs = kimo.stack.replicas().map((replica) => replica.log());
    expect(stored).toContain(instance.name);
    expect(JSON.stringify([stored, logs, instance, kimo.webhook.events])).not.toContain('ctf{static}');
  });

  it('comes back at the same address when its Service and Deployment are deleted', async () => {
    const before = await kimo.podOf(instance.name);
    await kimo.kubectl(['delete', 'services,deployments', '-l', `kimo.io/instance=${instance.name}`]);
    await until(async () => !(await kimo.pods.get(before.metadata.name)));
    expect((await inPhase(instance.name, 'Running')).endpoints).toEqual(instance.endpoints);
    await eventually(async () => expect(await page(instance)).toContain('KIMO demo challenge'));
  });

  it('is reset to a clean pod with the newest flag, at the same address and expiry', async () => {
    await kimo.exec(await kimo.podOf(instance.name), 'touch /tmp/mess');
    await kimo.kubectl(['patch', 'secret', 'web-flag', '-p', '{"stringData":{"flag":"ctf{mended}"}}']);
    await until(async () => (await viewOf(instance.name)).outdated);
    const { body } = await kimo.as({ team: 'red' }).post<InstanceView>(`/instances/${instance.name}/reset?wait=120s`);
    expect(body).toMatchObject({
      phase: 'Running',
      outdated: false,
      endpoints: instance.endpoints,
      expiresAt: instance.expiresAt,
    });
    expect(await page(body)).toContain('KIMO demo challenge');
    expect(await kimo.exec(await kimo.podOf(instance.name), 'ls /tmp; echo $FLAG')).toBe('ctf{mended}\n');
  });
});

it('tells the platform of a short life in order, and leaves nothing', async () => {
  // The ttl leaves a busy controller the time to record `expiring`.
  await kimo.template('brief', { ttl: '10s' });
  const { name } = await kimo.as({ team: 'green' }).start('brief');
  await until(() => kimo.webhook.kindsOf(name).includes('expired'));
  await eventually(async () => expect(await kimo.leftovers(name)).toEqual([]));
  expect(kimo.webhook.kindsOf(name)).toEqual(['creating', 'running', 'expiring', 'expired']);
  expect(kimo.eventsOf(name).map(({ data }) => data.sequence)).toEqual([1, 2, 3, 4]);
  expect(kimo.webhook.forgeries).toEqual([]);
  await eventually(async () => expect(await kimo.kubectl(['get', 'leases', '-o', 'json'])).not.toContain(name));
});

it('waits in Pending until the Secret exists', async () => {
  await kimo.template('early', { flagSecretRef: { name: 'late-flag' } }, { wait: false });
  await until(async () => (await kimo.templates.get('early'))?.status?.message?.includes('late-flag'));
  const name = await until(
    async () => (await kimo.as({ team: 'blue' }).post<InstanceView>('/instances', { template: 'early' })).body.name,
  );
  await eventually(async () =>
    expect(await viewOf(name)).toMatchObject({ phase: 'Pending', reason: 'TemplateNotReady' }),
  );
  expect(await kimo.leftovers(name)).toEqual([`ChallengeInstance/${name}`]);
  await kimo.secret('late-flag', 'ctf{late}');
  expect(await page(await inPhase(name, 'Running'))).toContain('KIMO demo challenge');
});

it('becomes Unhealthy when its server stops answering, and recovers', async () => {
  const command = ['sh', '-c', 'echo up > /tmp/index.html; exec httpd -f -p 8080 -h /tmp'];
  await kimo.template('shaky', {
    container: { command, readiness: { type: 'http', path: '/index.html' }, unhealthyThreshold: 2 },
  });
  const { name } = await kimo.as({ team: 'blue' }).start('shaky');
  const pod = await kimo.podOf(name);
  await kimo.exec(pod, 'rm /tmp/index.html');
  await inPhase(name, 'Unhealthy');
  await kimo.exec(pod, 'echo up > /tmp/index.html');
  await eventually(() => expect(kimo.webhook.kindsOf(name)).toEqual(['creating', 'running', 'unhealthy', 'running']));
});

it('fails for a missing image, says why, and can be replaced', async () => {
  const team = kimo.as({ team: 'yellow' });
  await kimo.template('broken', { container: { image: 'kimo.local/missing:1' } });
  const { body: failed } = await team.post<InstanceView>('/instances?wait=120s', { template: 'broken' });
  expect(failed).toMatchObject({ phase: 'Failed', reason: 'ImagePullBackOff', endpoints: [] });
  expect(failed.message).toBe('Its image cannot be pulled.');
  await eventually(async () =>
    expect(await kimo.kubectl(['describe', 'cinst', failed.name])).toMatch(
      /Warning\s+ImagePullBackOff.*kimo\.local\/missing:1/,
    ),
  );
  await eventually(async () => expect(await kimo.leftovers(failed.name)).toEqual([`ChallengeInstance/${failed.name}`]));

  await kimo.kubectl([
    'patch',
    'ctpl',
    'broken',
    '--type=merge',
    '-p',
    '{"spec":{"startTimeout":"2m","container":{"image":"kimo.local/demo:dev"}}}',
  ]);
  const replacement = await team.start('broken');
  expect(replacement.name).not.toBe(failed.name);
  await eventually(async () => expect(await kimo.leftovers(failed.name)).toEqual([]));
  await eventually(() => expect(kimo.webhook.kindsOf(failed.name)).toEqual(['creating', 'failed', 'deleted']));
});

it("keeps a crashed program's last log lines for admins, with the flag masked", async () => {
  await kimo.secret('loud-flag', 'ctf{do-not-log}');
  const container = { flag: { env: 'FLAG' }, command: ['sh', '-c', 'echo "dying with $FLAG"; exit 3'] };
  await kimo.template('loud', { startTimeout: '15s', flagSecretRef: { name: 'loud-flag' }, container });
  const { body } = await kimo.as({ team: 'yellow' }).post<InstanceView>('/instances?wait=120s', { template: 'loud' });
  expect(body).toMatchObject({ phase: 'Failed', reason: 'CrashLoopBackOff' });
  const logs = JSON.stringify((await kimo.admin.get(`/admin/instances/${body.name}/logs`)).body);
  expect(logs).toContain('dying with [flag]');
  expect(logs).not.toContain('do-not-log');
});
