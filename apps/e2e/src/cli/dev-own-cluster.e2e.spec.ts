import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheDir } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import type { Settings } from '@kimo/stack';
import { until } from '@kimo/testing';
import { type ChallengeFolders, solvableChallenge, useChallengeFolders, webChallenge } from './challenge-folders';
import { kimo } from './kimo-command';

let home = '';
const isClusterRunning = (): boolean => existsSync(join(home, '.kimo'));

// This hook is registered first, so that the cluster stops before its folder is removed.
afterAll(async () => {
  if (isClusterRunning()) process.kill(Number(readFileSync(join(home, 'pid'), 'utf8')));
  await until(() => !isClusterRunning());
});

const folders: ChallengeFolders = useChallengeFolders();
home = join(folders.dir, 'dev');
const shell = (): Settings => ({
  ...process.env,
  ...{ KIMO_URL: '', KIMO_NODE_DIR: '', KIMO_DEV_DIR: home, XDG_CACHE_HOME: join(cacheDir(process.env), '..') },
  ...folders.builderSettings(),
});
const JAIL = {
  ...webChallenge('jail'),
  'compose.yaml': 'services:\n  app: {build: ., privileged: true, ports: ["8080"]}\n',
};

it('asks for --allow before it builds or starts anything', async () => {
  const { code, stderr } = await kimo(`dev ${folders.write('jail', JAIL)} --once`, shell());
  expect(code).toBe(1);
  expect(stderr).toContain('run: kimo dev --allow privileged');
  expect(existsSync(home)).toBe(false);
});

it('starts one cluster for all the challenges of kimo test, and stops it', async () => {
  folders.write('repo/solved', solvableChallenge('ctf{in-a-cluster-of-its-own}'));
  folders.write('repo/bare', webChallenge('hello'));
  const { code, stdout, stderr } = await kimo(`test ${join(folders.dir, 'repo')}`, shell());
  expect({ code, stdout, stderr }).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 passed, 1 not checked.'),
  });
  expect(isClusterRunning()).toBe(false);
});

it('starts a cluster, leaves it running, uses it again, and says how to stop it', async () => {
  const folder = folders.write('hello', webChallenge('hello'));
  const { code, json, stderr } = await kimo<{ instance: InstanceView }>(`dev ${folder} --once --json`, shell());
  expect({ code, stderr }).toMatchObject({ code: 0, stderr: expect.stringContaining(`. ${home}/.kimo/env`) });
  expect(await (await fetch(json.instance.endpoints[0]?.url ?? '')).text()).toBe('hello');
  expect(readdirSync(folder).sort()).toEqual(['Dockerfile', 'www']);

  const pid = Number(/To stop it: kill (\d+)/.exec(stderr)?.[1]);
  const second = await kimo(`dev ${folders.write('jail', JAIL)} --once --allow privileged`, shell());
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining(`stop the cluster with \`kill ${pid}\``) });
  process.kill(pid);
  await until(() => !isClusterRunning());
  expect((await kimo('image list', { KIMO_NODE_DIR: join(home, '.kimo/cluster') })).code).toBe(3);
});
