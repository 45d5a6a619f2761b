import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { findProcessesByCommandLine, run } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { ALL_SERVICES } from '@kimo/stack';
import { ApiClient, eventually, scratchDir, START_TIMEOUT_MS } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT } from '../workloads/containers';
import { installPackedKimo } from './packed-kimo';
import { UpProcess } from './up-process';

const dir = scratchDir();
let kimo: string;
let up: UpProcess;
let player: ApiClient;
let web: InstanceView;

beforeAll(async () => {
  kimo = await installPackedKimo(dir);
  up = new UpProcess(join(dir, 'work'), [kimo, 'up'], {
    ...LONG_PROBE_TIMEOUT,
    KIMO_MAX_INSTANCES_PER_TEAM: '7',
    KIMO_LOG_LEVEL: 'debug',
    KUBECONFIG: '/nowhere',
  });
  await up.ready();
  player = new ApiClient(await up.shell('printf %s "$KIMO_URL"'), await up.shell('printf %s "$KIMO_TOKEN"'));
}, START_TIMEOUT_MS);

afterAll(async () => {
  await up?.stop();
  rmSync(dir, { recursive: true, force: true });
});

it('installs no other package, and holds neither the benchmark nor the fault suite', () => {
  expect(readdirSync(join(dir, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['kimo']);
  expect(readdirSync(join(dir, 'node_modules/kimo/dist')).sort()).toEqual(
    [...ALL_SERVICES, 'cli', 'cluster', 'console'].sort(),
  );
});

it('prints a curl that starts a challenge', async () => {
  web = JSON.parse(await run(['sh', '-c', /^ +curl .*$/m.exec(up.output)?.[0] ?? 'false'])) as InstanceView;
  expect(web.phase).toBe('Running');
  const page = async (path: string): Promise<string> =>
    (await fetch(new URL(path, web.endpoints[0]?.url ?? ''))).text();
  expect(await page('/')).toContain('KIMO demo challenge');
  expect(await page('/keep-out.txt')).toBe('flag{robots_know_best}\n');
});

it('has a TCP example that can be solved', async () => {
  const [endpoint] = (await player.start('demo-tcp')).endpoints;
  expect(await text(connect(endpoint?.port ?? 0, endpoint?.host).end('42\n'))).toContain('flag{six_times_seven}');
});

it('prints links that work', async () => {
  const links = up.output.match(/(?<= {2})http:\S+/g) ?? [];
  expect(links).toHaveLength(3);
  for (const link of links) expect([link, (await fetch(link)).status]).toEqual([link, 200]);
});

it('writes a private file from which a shell gets kubectl and the tokens', async () => {
  expect(statSync(join(up.cwd, '.kimo/env')).mode & 0o777).toBe(0o600);
  expect(await up.shell('kubectl -n "$KIMO_NAMESPACE" get challengeinstances')).toContain(web.name);
  expect(await up.shell('curl -f -H "Authorization: Bearer $KIMO_ADMIN_TOKEN" "$KIMO_URL/api/v1/me"')).toContain(
    '"admin":true',
  );
});

it("passes the caller's settings on", async () => {
  expect(await up.shell('cat .kimo/log/gateway-0.log')).toContain('"level":"debug"');
});

it('refuses a second start in the same directory, and leaves the first alone', async () => {
  await expect(run([kimo, 'up'], { cwd: up.cwd })).rejects.toThrow('is in use by something that is still running');
  expect(existsSync(join(up.cwd, '.kimo/env'))).toBe(true);
});

it('starts a service again after it crashes', async () => {
  const [pid] = findProcessesByCommandLine(join(dir, 'node_modules/kimo/dist/gateway'));
  process.kill(Number(pid), 'SIGKILL');
  await eventually(() => up.output.includes('gateway has ended'));
  await eventually(async () => expect((await player.get(`/instances/${web.name}`)).status).toBe(200));
});

it('removes everything on Ctrl-C', async () => {
  const link = `kimo${web.endpoints[0]?.host.split('.')[2]}`;
  const mac = networkInterfaces()[link]?.[0]?.mac;
  expect(mac).toBeDefined();
  expect(findProcessesByCommandLine(dir).length).toBeGreaterThan(10);

  expect(await up.interrupt()).toBe(0);

  expect(findProcessesByCommandLine(dir)).toEqual([]);
  expect(existsSync(join(up.cwd, '.kimo'))).toBe(false);
  // Another cluster may have taken the name since.
  expect(networkInterfaces()[link]?.[0]?.mac).not.toBe(mac);
});
