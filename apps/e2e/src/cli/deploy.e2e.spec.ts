import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '@kimo/cluster';
import { eventually, until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT } from '../workloads/containers';
import { BASE_IMAGE, solvableChallenge, useChallengeFolders, webChallenge } from './challenge-folders';
import { type CommandResult, kimo, settingsOf } from './kimo-command';
import { TestRegistry } from './test-registry';

interface Report {
  challenges: { name: string | null; result: string; imagesBuilt?: number; message?: string }[];
  pruned: string[];
  inNoRound: string[];
  exceptions: string[];
}

const FLAG = 'ctf{only-in-a-secret}';
const world = useKimo({ env: { ...LONG_PROBE_TIMEOUT, KIMO_ALLOWED_EXCEPTIONS: 'docker' } });
const folders = useChallengeFolders();
const repo = join(folders.dir, 'repo');
let registry: TestRegistry;

const aSet = (name: string, ...challenges: string[]): string =>
  `apiVersion: kimo.kimo.io/v1alpha1\nkind: ChallengeSet\nmetadata: {name: ${name}}\nspec: {challenges: [${challenges.join()}]}\n`;
const rcds = (visible: boolean): string =>
  `name: Secret\ndescription: Later\nvisible: ${visible}\ncontainers:\n  main: {build: ., ports: [8080]}\nexpose:\n  main: [{target: 8080, http: secret}]\n`;

function deploy(line: string, store = 'store'): Promise<CommandResult<Report>> {
  const env = { ...settingsOf(world), ...folders.builderSettings(store, registry.host) };
  return kimo<Report>(`deploy ${line} --json`, { ...env, KIMO_REGISTRY: `${registry.host}/ctf` });
}

const resultsOf = ({ json }: CommandResult<Report>): object =>
  Object.fromEntries(json.challenges.map(({ name, result, imagesBuilt }) => [name, `${result} ${imagesBuilt ?? '-'}`]));
const templateNames = async (): Promise<string[]> =>
  (await world.templates.list()).map(({ metadata }) => metadata.name);
const playerSees = async (): Promise<string[]> =>
  (await world.as({ team: 'red' }).get<{ items: { name: string }[] }>('/templates')).body.items
    .map(({ name }) => name)
    .sort();

beforeAll(async () => {
  registry = await TestRegistry.start(folders, world.cluster);
  const shop = webChallenge('shop');
  folders.write('repo/web/shop', {
    ...shop,
    Dockerfile: `${shop.Dockerfile}COPY flag.txt /www/flag\n`,
    'flag.txt': FLAG,
  });
  folders.write('repo/web/secret', { ...webChallenge('secret'), 'challenge.yaml': rcds(false) });
  folders.write('repo/misc/extra', webChallenge('extra'));
  folders.write('repo', {
    'rounds.yaml': aSet('day-one', 'shop', 'secret'),
  });
  await run(['git', 'init', '--quiet', repo]);
  await run(['git', '-C', repo, 'remote', 'add', 'origin', 'git@git.example:team/ctf.git']);
});
afterAll(() => registry?.stop());

it('changes nothing in a dry run', async () => {
  expect(resultsOf(await deploy(`${repo} --dry-run`))).toEqual({
    extra: 'created 1',
    secret: 'created 1',
    shop: 'created 1',
  });
  expect([registry.pushes, await templateNames(), await world.sets.list()]).toEqual([0, [], []]);
});

it('ships a repository past a challenge that fails, and the node pulls by digest', async () => {
  folders.write('repo/misc/broken', { Dockerfile: `FROM ${BASE_IMAGE}\nEXPOSE 80\nRUN echo gcc is missing; exit 1\n` });
  const deployed = await deploy(repo);
  rmSync(join(repo, 'misc/broken'), { recursive: true });
  expect(resultsOf(deployed)).toEqual({
    broken: 'failed -',
    extra: 'created 1',
    secret: 'created 1',
    shop: 'created 1',
  });
  expect(deployed).toMatchObject({ code: 1, json: { inNoRound: ['extra'], exceptions: ['docker'] } });
  expect(deployed.stderr).toContain('\n  gcc is missing\n');
  expect(deployed.stdout + deployed.stderr + JSON.stringify(await world.templates.list())).not.toContain(FLAG);

  await eventually(async () => expect(await playerSees()).toEqual(['extra', 'shop']));
  const { endpoints } = await world.as({ team: 'red' }).start('shop');
  expect((await (await fetch(`${endpoints[0]?.url}/flag`)).text()).trim()).toBe(FLAG);
  const [, digest] = (await world.templates.get('shop'))?.spec.container.image?.split('@') ?? [];
  expect(registry.log('node')).toContain(`/v2/ctf/shop-main/manifests/${digest}`);
  expect((await world.as({ team: 'red' }).post('/instances', { template: 'secret' })).status).toBe(404);
});

it('builds, pushes and writes nothing the second time, also from another clone on another machine', async () => {
  const versions = async (): Promise<unknown> => [
    registry.pushes,
    (await world.templates.list()).map(({ metadata, status }) => [
      metadata.generation,
      metadata.annotations,
      status?.revision,
    ]),
    (await world.secrets.list()).map(({ metadata }) => metadata.resourceVersion),
  ];
  const before = await versions();
  const clone = join(folders.dir, 'clone');
  cpSync(repo, clone, { recursive: true });
  await run(['git', '-C', clone, 'remote', 'set-url', 'origin', 'https://git.example/team/ctf']);
  // The second store has no base image, so no build could succeed there.
  for (const again of [await deploy(repo), await deploy(clone, 'other-store')])
    expect(resultsOf(again)).toEqual({ extra: 'unchanged 0', secret: 'unchanged 0', shop: 'unchanged 0' });
  expect(await versions()).toEqual(before);
});

it('writes a kustomize folder with no flag in it', async () => {
  const output = join(repo, 'generated');
  expect((await deploy(`${repo} -o ${output}`)).code).toBe(0);
  const files = readdirSync(output, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.yaml'));
  const text = files.map((name) => readFileSync(join(output, name), 'utf8')).join();
  expect(text).not.toMatch(new RegExp(`only-in-a-secret|${btoa(FLAG).slice(0, 20)}|kind: Secret`));
  expect((await world.kubectl(['apply', '--dry-run=server', '-o=name', '-k', output])).match(/[\w-]+$/gm)).toEqual([
    'day-one',
    'kimo-hidden',
    'extra',
    'secret',
    'shop',
  ]);
  expect(resultsOf(await deploy(`${repo}/web/shop --secrets-only`))).toEqual({ shop: 'unchanged 0' });
});

it('applies neither of two challenges of one name, and nothing if a set is faulty', async () => {
  const twin = folders.write('twins/shop', webChallenge('twin'));
  const clash = await deploy(`${repo} ${twin}`);
  expect(clash).toMatchObject({ code: 1, stderr: expect.stringContaining(`${repo}/web/shop and ${twin}`) });

  const early = folders.write('early', {
    'late/Dockerfile': webChallenge('').Dockerfile ?? '',
    'sets.yml': `${aSet('day-two', 'late')}shedule: {}\n`,
  });
  expect(await deploy(early)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('shedule is not a known field'),
  });
  expect(await templateNames()).toEqual(['extra', 'secret', 'shop']);
});

it('prunes only what it made from the given folders, and nothing that failed', async () => {
  await world.template('by-hand');
  rmSync(join(repo, 'misc/extra'), { recursive: true });
  folders.write('repo/web/secret', { 'challenge.yaml': 'containers: [' });
  expect((await deploy(`${repo}/web --prune`)).json.pruned).toEqual([]);
  expect((await deploy(`${repo} --prune`)).json.pruned).toEqual(['ChallengeTemplate/extra']);
  expect(await templateNames()).toEqual(['by-hand', 'secret', 'shop']);
  expect((await world.sets.get('day-one'))?.spec.challenges).toEqual(['shop']);
});

it('opens a challenge once its descriptor shows it, and rebuilds only what changed', async () => {
  folders.write('repo/web/secret', { 'challenge.yaml': rcds(true) });
  expect(resultsOf(await deploy(repo))).toEqual({ secret: 'updated 1', shop: 'unchanged 0' });
  await eventually(async () => expect(await playerSees()).toEqual(['by-hand', 'secret', 'shop']));
  expect((await world.sets.list()).map(({ spec }) => spec.challenges)).toEqual([['shop', 'secret']]);
});

it('ships a solver by its digest, and reports a gate that holds a challenge back', async () => {
  const folder = folders.write('gated', {
    ...solvableChallenge(FLAG),
    'kimo.yaml': 'check: {image: ./solver, gate: true}',
  });
  const first = await deploy(folder);
  expect([first.code, resultsOf(first), first.json]).toMatchObject([0, { gated: 'created 2' }, { gated: ['gated'] }]);
  const resultOfCheck = async (): Promise<string | undefined> =>
    (await world.templates.get('gated'))?.status?.check?.result;
  expect(await until(resultOfCheck)).toBe('Passed');
  const [, digest] = (await world.templates.get('gated'))?.spec.check?.image?.split('@') ?? [];
  expect(registry.log('node')).toContain(`/v2/ctf/gated-solver/manifests/${digest}`);

  folders.write('gated', { Dockerfile: `${solvableChallenge(FLAG).Dockerfile?.replace('-h /www', '-h /tmp')}` });
  expect(resultsOf(await deploy(folder))).toEqual({ gated: 'updated 1' });
  await until(async () => (await resultOfCheck()) === 'Failed');
  await eventually(async () => expect(resultsOf(await deploy(`${folder} --dry-run`))).toEqual({ gated: 'failed 0' }));
});
