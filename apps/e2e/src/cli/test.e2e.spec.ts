import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@kimo/cluster';
import type { LastCheckView } from '@kimo/contracts';
import { DOCKER_CAPABILITIES } from '@kimo/domain';
import type { Settings } from '@kimo/stack';
import { eventually, until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT } from '../workloads/containers';
import { BASE_IMAGE, type Files, solvableChallenge, useChallengeFolders, webChallenge } from './challenge-folders';
import { kimo, settingsOf } from './kimo-command';

jest.setTimeout(10 * 60_000);

interface Reports {
  challenges: { name: string; result: string; message: string; tightened?: { after: string[]; kimoYaml: string } }[];
}

const FLAG = 'ctf{printed-by-no-command}';
const EXCEPTIONS = [
  'docker',
  'root',
  'writableRoot',
  'privilegeEscalation',
  ...DOCKER_CAPABILITIES.map((name) => `capability:${name}`),
];
const world = useKimo({ env: { ...LONG_PROBE_TIMEOUT, KIMO_ALLOWED_EXCEPTIONS: EXCEPTIONS.join() } });
const folders = useChallengeFolders();
const shell = (): Settings => ({ ...settingsOf(world), ...folders.builderSettings() });

const withSolver = (script: string): Files => ({ ...solvableChallenge(FLAG), 'solver/solve.sh': script });

/** The names that `kimo test` gives its copies hold "-test-". */
async function expectNoCopyLeft(): Promise<void> {
  await eventually(async () => {
    const left = await world.kubectl(['get', 'challengetemplates,challengeinstances,secrets', '--output=name']);
    expect(left).not.toContain('-test-');
  });
}

it.concurrent('tests a repository, shows why each failure failed, and writes JUnit XML', async () => {
  const { Dockerfile = '' } = solvableChallenge(FLAG);
  folders.write('repo/web/solved', solvableChallenge(FLAG));
  folders.write('repo/web/unsolved', {
    ...withSolver(`printf 'no luck ]]> ]]> <\\033[31m\\001\\n'`),
    Dockerfile: Dockerfile.replace('trap', 'echo serving $(cat /www/flag); trap'),
  });
  folders.write('repo/web/bare', webChallenge('hello'));
  folders.write('repo/misc/crashes', { Dockerfile: `FROM ${BASE_IMAGE}\nEXPOSE 80\nCMD echo no config; exit 7\n` });
  folders.write('repo/misc/unbuilt', { Dockerfile: `FROM ${BASE_IMAGE}\nEXPOSE 80\nRUN echo no gcc; exit 1\n` });
  folders.write('repo/misc/typo', { ...webChallenge(''), 'kimo.yaml': 'check: {image: ./slover}' });
  const junit = join(folders.dir, 'reports/junit.xml');

  const { code, stdout, stderr } = await kimo(`test ${join(folders.dir, 'repo')} --junit ${junit}`, shell());
  const rows = [...stdout.matchAll(/^\S+ +\S*\/repo\/\w+\/(\w+) +([a-z ]+?) +\d+ s/gm)].map(([, ...cells]) => cells);
  expect({ code, stdout, ...Object.fromEntries(rows) }).toEqual({
    ...{ code: 1, stdout: expect.stringContaining('1 passed, 2 failed, 2 with an error, 1 not checked.') },
    ...{
      solved: 'passed',
      unsolved: 'failed',
      bare: 'not checked',
      crashes: 'failed',
      unbuilt: 'error',
      typo: 'error',
    },
  });
  expect(stdout).toMatch(
    /^unsolved: failed\..*\nThe solver's output:\n {2}no luck.*\nThe challenge's log:\n(.*\n)?.*serving \[flag\]/m,
  );
  expect(stdout).toMatch(/^crashes: failed\..*\nThe challenge's log:\n( {2}.*\n)* {2}no config/m);
  expect(stdout).toContain('\n  no gcc\n');
  expect(stderr).toMatch(/^\[5\/5\] /m);

  const xml = readFileSync(junit, 'utf8');
  expect(xml).toMatch(/<testsuites tests="6" failures="2" errors="2" skipped="1">.*no luck/s);
  expect(stdout + stderr + xml).not.toContain('ctf{');
});

it.concurrent('finds the least exceptions, in lines that pass when they are added to kimo.yaml', async () => {
  const files = solvableChallenge(FLAG);
  // The server starts either way, but it has a flag to serve only if it could write to its root.
  const Dockerfile = `FROM ${BASE_IMAGE}\nCOPY flag.txt /\nRUN mkdir -m 777 /www\nUSER 33:33\nEXPOSE 8080\nCMD cp /flag.txt /www/flag; trap 'exit 0' TERM; httpd -f -p 8080 -h /www & wait\n`;
  const folder = folders.write('writes', { ...files, Dockerfile });
  const { code, json } = await kimo<Reports>(`test ${folder} --tighten --json`, shell());
  const kimoYaml =
    'container:\n  security:\n    profile: hardened\n    runAsUser: 33\n    runAsGroup: 33\n    writableRoot: true';
  expect({ code, ...json }).toMatchObject({
    code: 0,
    challenges: [{ result: 'passed', tightened: { before: ['docker'], after: ['writableRoot'], kimoYaml } }],
  });

  folders.write('writes', { 'kimo.yaml': `${files['kimo.yaml']}${kimoYaml}` });
  expect(await kimo(`test ${folder} --tighten`, shell())).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('writes asks for writableRoot, and the solver won with nothing less.'),
  });
});

it.concurrent('runs the solver in kimo dev after each edit, past a gate, and tests that template by name', async () => {
  const folder = folders.write('edited', {
    ...withSolver('echo not yet'),
    'kimo.yaml': 'check: {image: ./solver, gate: true}',
  });
  const dev = kimo(`dev ${folder}`, shell());
  const hasPrinted = (text: RegExp): Promise<unknown> => until(() => text.test(dev.output()), { timeoutMs: 480_000 });
  try {
    await hasPrinted(/The check failed\..*\nThe solver's output:\n {2}not yet/);
    expect(dev.output()).toContain('edited is running as');
    folders.write('edited', { 'solver/solve.sh': solvableChallenge(FLAG)['solver/solve.sh'] ?? '' });
    await hasPrinted(/The check passed\./);
  } finally {
    dev.interrupt();
  }
  expect((await dev).code).toBe(0);

  const { KIMO_URL, KIMO_ADMIN_TOKEN } = shell();
  expect(await kimo<Reports>('test --template edited --json', { KIMO_URL, KIMO_ADMIN_TOKEN })).toMatchObject({
    code: 0,
    json: { challenges: [{ name: 'edited', folder: null, result: 'passed' }] },
  });
  expect((await world.templates.get('edited'))?.status?.check).toMatchObject({ result: 'Passed', requestCount: 1 });
});

it.concurrent('ends kimo dev --once with 1 if the solver loses, and leaves the instance running', async () => {
  const folder = folders.write('loses', withSolver(`echo ${FLAG}`));
  const { code, json, stderr } = await kimo<{ check: LastCheckView }>(`dev ${folder} --once --json`, shell());
  expect({ code, ...json }).toMatchObject({ code: 1, instance: { phase: 'Running' }, check: { result: 'Failed' } });
  expect(stderr).toContain("the solver's image holds the flag in /solve.sh");
});

it('removes its copies, also after Ctrl-C', async () => {
  const run = kimo(`test ${folders.write('slow', withSolver('sleep 600'))}`, shell());
  await until(async () => (await world.instances.list()).some(({ spec }) => spec.templateRef.startsWith('slow-test-')));
  run.interrupt();
  expect((await run).code).toBe(130);
  await expectNoCopyLeft();
});

it('tells wrong usage from a KIMO that does not answer', async () => {
  const folder = folders.write('plain', webChallenge('hello'));
  const empty = folders.write('empty', { 'README.md': '' });
  const cases = [
    [`test ${empty}`, {}, 2, 'There is no challenge'],
    [`test ${folder} --junit ${folder}/Dockerfile/junit.xml`, {}, 2, 'cannot write'],
    [`test ${folder} --template web`, {}, 2, 'takes no folder'],
    ['test --template absent', {}, 2, 'no template named absent'],
    [`test ${folder}`, { PATH: folder }, 2, 'no working image builder'],
    [`test ${folder}`, { KIMO_NODE_DIR: '' }, 2, 'only on the embedded cluster'],
    ['test --template web', { KIMO_URL: `http://127.0.0.1:${await freePort()}` }, 3, 'cannot reach the gateway'],
  ] as const;
  for (const [line, env, code, message] of cases)
    expect(await kimo(line, { ...shell(), ...env })).toMatchObject({ code, stderr: expect.stringContaining(message) });
});
