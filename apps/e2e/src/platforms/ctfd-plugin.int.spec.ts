import { join } from 'node:path';
import { ensurePrograms, packageRoot, run } from '@kimo/cluster';
import { useKimo } from '@kimo/testing';
import { settingsOf } from '../cli/kimo-command';

const world = useKimo({ env: { KIMO_MAX_INSTANCES_PER_TEAM: '2' } });

beforeAll(async () => {
  await world.secret('flag', 'flag{web}');
  const flagged = {
    flagSecretRef: { name: 'flag' },
    flagMode: 'perInstance',
    container: { flag: { env: 'FLAG' } },
  } as const;
  const schedule = { startAt: '2099-01-01T00:00:00Z' };
  await world.sets.create({ metadata: { name: 'later' }, spec: { challenges: ['closed'], schedule } });
  await Promise.all([
    world.template('web', {
      ...flagged,
      displayName: 'Web shop',
      category: 'web',
      points: 300,
      pow: { enabled: true },
    }),
    world.template('closed', flagged),
    world.template('each', { instanceMode: 'perPlayer' }),
    world.template('scarce', { maxInstances: 1 }),
    world.template('paused', { paused: true }),
  ]);
});

it.each(['test_rules', 'test_with_kimo'])("passes the plugin's %s, with no CTFd installed", async (module) => {
  const env = {
    ...settingsOf(world),
    PATH: await ensurePrograms(['python3', 'kubectl']),
    PYTHONDONTWRITEBYTECODE: '1',
  };
  const cwd = join(packageRoot(), 'apps/ctfd-plugin');
  const output = await run(['sh', '-c', `python3 -S -m unittest tests.${module} 2>&1`], { env, cwd });
  expect(output).toMatch(/^Ran [1-9]\d* tests.*\n\nOK$/m);
});

it('packs a folder that holds the plugin and nothing else', async () => {
  await run(['npx', 'nx', 'pack', 'ctfd-plugin'], { cwd: packageRoot() });
  const files = await run(['tar', '--list', '--file=dist/ctfd-plugin/kimo-ctfd-plugin.tar.gz'], { cwd: packageRoot() });
  expect(files).toContain('kimo/__init__.py\n');
  expect(files.split('\n').filter((file) => file && !/^kimo\/[\w/-]*(\.(py|html|js|css|json))?$/.test(file))).toEqual(
    [],
  );
});
