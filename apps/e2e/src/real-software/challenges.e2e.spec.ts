import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '@kimo/cluster';
import type { InstanceView, LastCheckView } from '@kimo/contracts';
import type { ContainerSpec, Endpoint } from '@kimo/crd';
import type { Settings } from '@kimo/stack';
import { scratchDir, until, useKimo } from '@kimo/testing';
import { kimo, settingsOf } from '../cli/kimo-command';
import { LONG_PROBE_TIMEOUT } from '../workloads/containers';
import { talk, visit } from '../workloads/player';
import { privateBuildah } from './private-buildah';
import { sshTo } from './ssh';

// A first run installs Debian's packages into every image.
jest.setTimeout(20 * 60_000);

const EXAMPLES = 'k8s/examples/challenges';
const OTHERS = 'apps/e2e/challenges';
const CHECK_TIMEOUT_MS = 10 * 60_000;
const FLAG = /\w+\{baked_into_\w+\}/;

const dir = scratchDir();
let buildah: Promise<Settings>;

// Not awaited here, so that the base image is made while the cluster starts.
beforeAll(() => {
  mkdirSync(dir);
  buildah = privateBuildah(dir);
  buildah.catch(() => undefined);
});
const world = useKimo({
  env: { ...LONG_PROBE_TIMEOUT, KIMO_ALLOWED_EXCEPTIONS: 'docker,privileged,unconfined,capability:SYS_ADMIN' },
});
afterAll(() => rmSync(dir, { recursive: true, force: true }));

interface Started {
  readonly instance: InstanceView;
  readonly endpoint: Endpoint;
  readonly check?: LastCheckView;
}

async function dev(folder: string): Promise<Started> {
  const env = { ...(await buildah), ...settingsOf(world), KIMO_BUILDER: 'buildah' };
  const { code, stderr, stdout, json } = await kimo<Started>(`dev ${folder} --once --json`, env);
  if (code !== 0) throw new Error(`kimo dev ended with ${code}:\n${stderr}${stdout}`);
  expect(stderr + stdout).not.toMatch(FLAG);
  expect(json.instance).toMatchObject({ phase: 'Running', endpoints: [expect.anything()] });
  return { instance: json.instance, endpoint: json.instance.endpoints[0] as Endpoint, check: json.check };
}

/** Runs `kimo dev` on one folder at a time, so that a build reuses the layers of those before it. */
function devQueue(): typeof dev {
  let last: Promise<unknown> = Promise.resolve();
  return (folder) => {
    const started = last.then(() => dev(folder));
    last = started.catch(() => undefined);
    return started;
  };
}
const [devWithPython, devWithoutPython] = [devQueue(), devQueue()];

/** A copy of a challenge's folder, with these files written over it. */
function variantOf(folder: string, name: string, files: Record<string, string>): string {
  const copy = join(dir, name);
  cpSync(join(packageRoot(), folder), copy, { recursive: true });
  for (const [file, content] of Object.entries(files)) writeFileSync(join(copy, file), content);
  return copy;
}

/**
 * Requires that the solver won under `kimo dev`, and that it loses against a copy of the template with one container
 * changed. The copy must still reach Running, as a challenge that only looks healthy does. Gives the solver's output.
 */
async function outputWhenBroken(
  { instance, check }: Started,
  change: (container: ContainerSpec) => Partial<ContainerSpec>,
  containerName?: string,
): Promise<string> {
  expect(check).toMatchObject({ result: 'Passed' });
  const { spec } = await until(() => world.templates.get(instance.template));
  const broken = [spec.container, ...(spec.companions ?? [])].find(
    ({ name }) => !containerName || name === containerName,
  );
  if (!broken) throw new Error(`${instance.template} has no container ${containerName}.`);
  Object.assign(broken, change(broken));
  const name = `broken-${instance.template}`;
  await world.templates.create({ metadata: { name }, spec });
  const result = await until(async () => (await world.templates.get(name))?.status?.check, {
    timeoutMs: CHECK_TIMEOUT_MS,
  });
  expect(result).toMatchObject({ result: 'Failed', reason: 'FlagNotPrinted' });
  expect(JSON.stringify(result)).not.toMatch(FLAG);
  return result.output ?? '';
}

/** Finds the flag in a challenge's reply, and requires that the adapter takes it as the team's own. */
async function submitFlagIn(reply: string, { template, team }: InstanceView): Promise<string> {
  expect(reply).toMatch(FLAG);
  const flag = FLAG.exec(reply)?.[0] as string;
  const verify = async (by: string | null): Promise<unknown> =>
    (await world.adapter.post('/flags/verify', { template, team: by, flag })).body;
  expect(await verify(team)).toEqual({ result: 'correct' });
  expect(await verify('rivals')).toMatchObject({ result: 'shared' });
  return flag;
}

/**
 * Prints each flag that the shell's user can read, in a file or in a process's environment, and then the word
 * "searched" unless grep was killed. Without -z, a database's file would be one line, too long for the memory limit.
 */
const FIND_FLAGS =
  'grep -rszoE --exclude-dir=proc --exclude-dir=sys --exclude-dir=usr --devices=skip --binary-files=text ' +
  `'(flag|CTF)[{]baked_into_[a-z0-9_]+[}]' / /proc/[0-9]*/environ; [ $? -le 2 ] && echo searched`;

/** The distinct flags that the container's own user can read. */
async function flagsReadableIn({ name }: InstanceView, container?: string): Promise<string[]> {
  const found = await world.exec(await world.podOf(name, container), FIND_FLAGS);
  return [...new Set(found.match(new RegExp(FLAG, 'g')))];
}

function post(endpoint: Endpoint, path: string, body = ''): Promise<string> {
  return talk(endpoint, `POST ${path} HTTP/1.0\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

const bodyOf = (reply: string): string => reply.slice(reply.indexOf('\r\n\r\n') + 4);

/** Solves Note Box, and gives the result of a write outside its folder. */
async function solveNoteBox({ instance, endpoint }: Started): Promise<string> {
  const read = async (note: string): Promise<string> => bodyOf(await visit(endpoint, `/?note=${note}`));
  expect(endpoint.url).toMatch(/^http:/);
  expect(await read('welcome')).toBe('Welcome to Note Box.\n');
  expect(await read(bodyOf(await post(endpoint, '/', 'Buy milk.')))).toBe('Buy milk.');

  const flag = await submitFlagIn(await read('/flag.txt'), instance);
  expect(await read('/etc/shadow')).toBe('Permission denied\n');
  expect(await read('/proc/self/environ')).toMatch(/PATH=/);
  expect(await read('/proc/self/environ')).not.toMatch(FLAG);
  expect(await flagsReadableIn(instance)).toEqual([flag]);

  const pod = await world.podOf(instance.name);
  expect(await world.exec(pod, 'id -un; stat -Lc "%U %a" /flag.txt; stat -c %U /app/notes/welcome')).toBe(
    'notes\nnotes 400\nnotes\n',
  );
  return world.exec(pod, 'touch /var/tmp/file 2>&1 && echo written; true');
}

async function solveAddingMachine({ instance, endpoint }: Started): Promise<void> {
  const inJail = (command: string): Promise<string> => talk(endpoint, `a[$(${command} >&2; echo 0)]\n`);
  expect(await talk(endpoint, '40 + 2\n')).toBe('What shall I add up?\n42\n');

  const flag = await submitFlagIn(await inJail('cat /app/flag'), instance);
  expect(await inJail('(uname -n; id -u)')).toContain('jail\n1000\n');
  expect(await inJail('cat /chroot/flag')).toContain('No such file or directory');
  expect(await flagsReadableIn(instance)).toEqual([flag]);
}

async function securityOf({ name }: InstanceView): Promise<unknown> {
  return (await world.podOf(name)).spec?.containers[0]?.securityContext;
}

it.concurrent('ctfcli: a Python site runs as its named user, and writes into its own folder', async () => {
  const started = await devWithPython(`${EXAMPLES}/note-box`);
  expect(await solveNoteBox(started)).toBe('written\n');
  // With no flag mounted, the solver reads the one that the image was built with.
  expect(await outputWhenBroken(started, () => ({ flag: { env: 'FLAG' } }))).toContain('[flag]');
});

it.concurrent('Compose: nginx, PHP and MariaDB, whose entrypoint reads the flag and deletes it', async () => {
  const started = await devWithoutPython(`${EXAMPLES}/book-shop`);
  const { instance, endpoint } = started;
  const search = (text: string): Promise<string> => visit(endpoint, `/?search=${encodeURIComponent(text)}`);
  expect(endpoint.url).toMatch(/^http:/);
  expect(await search('Moby')).toContain('<li>Moby-Dick</li>');

  const flag = await submitFlagIn(await search("' UNION SELECT code FROM vouchers #"), instance);
  expect(await search("none' UNION SELECT IFNULL(LOAD_FILE('/flag.txt'), 'no file') #")).toContain('<li>no file</li>');
  expect(await world.exec(await world.podOf(instance.name, 'db'), 'ls /')).not.toContain('flag.txt');
  const readable = await Promise.all(['web', 'php', 'db'].map((container) => flagsReadableIn(instance, container)));
  expect(readable).toEqual([[], [], [flag]]);

  const entrypoint = readFileSync(join(packageRoot(), EXAMPLES, 'book-shop/db/entrypoint.sh'), 'utf8');
  const files = [{ path: '/entrypoint.sh', mode: 0o555, content: entrypoint.replace(/^INSERT .*\n/gm, '') }];
  expect(await outputWhenBroken(started, () => ({ files }), 'db')).toMatch(/<ul>\s*<\/ul>/);
});

it.concurrent('Compose: a Chromium bot carries the flag in its cookie', async () => {
  const started = await devWithPython(`${OTHERS}/guest-book`);
  const { instance, endpoint } = started;
  expect(endpoint.url).toMatch(/^http:/);
  expect(await visit(endpoint)).not.toMatch(FLAG);
  expect(await visit(endpoint, '/login?key=guess')).toMatch(/^HTTP\/1.0 403/);
  const [inSite, inBot] = [await flagsReadableIn(instance, 'site'), await flagsReadableIn(instance, 'bot')];
  expect([inSite, inBot]).toEqual([[], [await submitFlagIn(inBot.join(), instance)]]);

  const withWrongKey = ({ env }: ContainerSpec): Partial<ContainerSpec> => ({
    env: env?.map((each) => (each.name === 'MODERATOR_KEY' ? { ...each, value: 'outdated' } : each)),
  });
  expect(await outputWhenBroken(started, withWrongKey, 'bot')).toContain("The moderator's browser ended with 0.");
});

it.concurrent('rCDS: a binary behind socat gives a shell, where only a setuid program reads the flag', async () => {
  const started = await devWithoutPython(`${EXAMPLES}/front-desk`);
  const { instance, endpoint } = started;
  // socat may drop the output of a program that ends with another status than 0.
  const inShell = (command: string): Promise<string> => talk(endpoint, `${'A'.repeat(33)}\n${command}; exit 0\n`);
  expect(await talk(endpoint, 'Ada\n')).toContain('Please take a seat.');

  await submitFlagIn(await inShell('/readflag'), instance);
  expect(await inShell('id -un; stat -Lc "%U %a" /flag.txt; cat /flag.txt')).toContain(
    'ctf\nroot 400\ncat: /flag.txt: Permission denied\n',
  );
  expect(await inShell(FIND_FLAGS)).toBe('Your name, please?\nThe terminal is yours.\nsearched\n');

  expect(await outputWhenBroken(started, () => ({ security: {} }))).toContain('/flag.txt: Permission denied');
});

it.concurrent('ctfcli: the Python site also runs hardened, with its folder in seededPaths', async () => {
  const folder = variantOf(`${EXAMPLES}/note-box`, 'hardened-note-box', {
    'challenge.yml': '{ name: Hardened Note Box, image: ., protocol: http, flags: ["flag{baked_into_the_note_box}"] }',
    'kimo.yaml': '{ flagMode: perInstance, container: { security: { profile: hardened }, seededPaths: [/app/notes] } }',
  });
  const started = await devWithPython(folder);
  expect(await solveNoteBox(started)).toContain('Read-only file system');
  expect(await securityOf(started.instance)).toMatchObject({ allowPrivilegeEscalation: false });
});

it.concurrent('Dockerfile: sshd with sudo, whose entrypoint moves the flag to a random name', async () => {
  const started = await devWithPython(`${OTHERS}/night-shift`);
  const { instance, endpoint } = started;
  const ssh = await sshTo(endpoint, { user: 'intern', password: 'intern' }, dir);
  const asRoot = (script: string): Promise<string> => ssh(`sudo find / -maxdepth 0 -exec sh -c "${script}" ';'`);

  const flag = await submitFlagIn(await asRoot('cat /flag-*.txt'), instance);
  expect(await ssh('stat -c "%n %U %a" /flag*')).toMatch(/^\/flag-[0-9a-f]{16}\.txt root 600\n$/);
  expect(await ssh('cat /flag*; true')).toContain('Permission denied');
  expect(await ssh(FIND_FLAGS)).toBe('searched\n');
  expect(await flagsReadableIn(instance)).toEqual([flag]);

  const withoutSetuid = (): Partial<ContainerSpec> => ({
    security: { profile: 'docker', allowPrivilegeEscalation: false },
  });
  expect(await outputWhenBroken(started, withoutSetuid)).toContain('"no new privileges" flag is set');
});

it.concurrent('kCTF: a jail makes its own namespaces when unconfined with SYS_ADMIN', async () => {
  const started = await devWithoutPython(`${OTHERS}/adding-machine`);
  await solveAddingMachine(started);
  const security = await securityOf(started.instance);
  expect(security).toMatchObject({ seccompProfile: { type: 'Unconfined' } });
  expect(security).not.toMatchObject({ privileged: true });

  expect(await outputWhenBroken(started, () => ({ security: { profile: 'docker' } }))).toContain('bwrap:');
});

it.concurrent('Compose: the jail also makes its own namespaces when privileged', async () => {
  const folder = variantOf(`${OTHERS}/adding-machine/challenge`, 'privileged-adding-machine', {
    'compose.yaml': 'services: { jail: { build: ., ports: ["1337:1337"], privileged: true } }',
    'kimo.yaml': 'flagMode: perInstance',
  });
  const started = await devWithoutPython(folder);
  await solveAddingMachine(started);
  expect(await securityOf(started.instance)).toMatchObject({ privileged: true });
});
