import { SETUID_IMAGE } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import type { ContainerSpec } from '@kimo/crd';
import type { Pod } from '@kimo/kube';
import { eventually, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT, scriptContainer } from './containers';
import { endpointOf, visit } from './player';

// With this exception alone, the namespace enforces the baseline Pod Security Standard.
const kimo = useKimo({ env: { ...LONG_PROBE_TIMEOUT, KIMO_ALLOWED_EXCEPTIONS: 'docker' } });

const FLAG = 'ctf{$&_$(HOME)_é}';
const SERVE = 'httpd -f -p 8080 -h /www';
const docker = { profile: 'docker' } as const;
const MAKE_ORPHANS = `httpd -p 8080 -h /www; for i in 1 2 3 4 5; do (sleep 0.1 &); done; sleep 1; touch /tmp/done`;
const orphans = { command: ['sh', '-c', `( (${MAKE_ORPHANS}) & ); exec sleep 9999`] };

const CONTAINERS = {
  root: { security: docker },
  setuid: { image: SETUID_IMAGE, security: { ...docker, runAsUser: 1500 }, flag: { file: '/flag.txt', mode: 0o400 } },
  owned: { flag: { file: '/flag.txt', mode: 0o440, owner: 33, group: 1001 } },
  seeded: { seededPaths: ['/www', '/not/in/image', '/etc/$(HOME) x'] },
  moved: {
    ...scriptContainer(`set -e; mv /flag.txt /www/secret-name; ${SERVE} & until [ -e /crash ]; do sleep 0.1; done`),
    image: SETUID_IMAGE,
    security: docker,
    flag: { file: '/flag.txt', mode: 0o640, owner: 33, group: 34, movable: true },
  },
  reaped: { ...orphans, init: true },
  unreaped: orphans,
} satisfies Record<string, ContainerSpec>;
type Name = keyof typeof CONTAINERS;

const started = new Map<string, { instance: InstanceView; pod: Pod }>();
const sh = (name: Name, script: string): Promise<string> => kimo.exec(started.get(name)?.pod ?? '', script);

beforeAll(async () => {
  await kimo.secret('flag', FLAG);
  const starts = Object.entries(CONTAINERS).map(async ([name, container]) => {
    await kimo.template(name, { flagSecretRef: { name: 'flag' }, container });
    const instance = await kimo.as({ team: name }).start(name);
    started.set(name, { instance, pod: await kimo.podOf(instance.name) });
  });
  await Promise.all(starts);
});

describe('the docker profile', () => {
  it("gives the image's user, a writable root, and Docker's capabilities without NET_RAW", async () => {
    expect(await sh('root', 'id -u; touch /x; stat -c %a /tmp; chroot / echo inside')).toBe('0\n1777\ninside\n');
    // Docker's own mask is a80425fb, and NET_RAW is bit 13.
    expect(await sh('root', 'grep CapBnd /proc/self/status')).toMatch(/\s0+a80405fb\n/);
  });

  it('keeps seccomp, and gives no token', async () => {
    expect(await sh('root', 'grep ^Seccomp: /proc/self/status')).toMatch(/\s2\n/);
    await expect(sh('root', 'ls /var/run/secrets')).rejects.toThrow('No such file');
  });

  it("lets a setuid program, and nothing else, read root's flag", async () => {
    await expect(sh('setuid', 'cat /flag.txt')).rejects.toThrow('Permission denied');
    expect(await sh('setuid', '/readflag')).toBe(FLAG);
  });
});

it('gives a flag file its owner, group and mode, and no readable copy', async () => {
  expect(await sh('owned', 'stat -c "%u %g %a %s" /flag.txt')).toBe(`33 1001 440 ${Buffer.byteLength(FLAG)}\n`);
  await expect(sh('owned', 'cat /flag.txt')).rejects.toThrow('Permission denied');
  expect(await sh('owned', 'grep -rls "ctf{" /.kimo /flag-secret /tmp /etc || true')).toBe('');
});

it("seeds a writable folder from the image, with its files' owners and modes", async () => {
  expect(await sh('seeded', 'stat -c "%u %a" /www/index.html; cat /www/index.html')).toMatch(/^0 644\n.*KIMO demo/s);
  expect(await sh('seeded', "touch /www/a /not/in/image/b '/etc/$(HOME) x/c' && echo written")).toBe('written\n');
  await expect(sh('seeded', 'touch /bin/x')).rejects.toThrow('Read-only file system');
});

it('lets an entry point move a movable flag, leaves no copy, and brings it back after a crash', async () => {
  expect(await sh('moved', 'stat -c "%u %g %a" /www/secret-name')).toBe('33 34 640\n');
  expect(await sh('moved', 'grep -rlsE "(ctf|flag)\\{" /flag.txt /.kimo /www /tmp /etc || true')).toBe(
    '/www/secret-name\n',
  );
  // The crash can end this command too.
  await sh('moved', 'touch /crash').catch(() => undefined);
  const { instance, pod } = started.get('moved') ?? {};
  if (!instance) throw new Error('It has not started.');
  await eventually(async () => expect((await kimo.podOf(instance.name)).metadata.name).not.toBe(pod?.metadata.name));
  await eventually(async () => expect(await visit(endpointOf(instance), '/secret-name')).toContain(FLAG));
});

it('reaps orphans with init, and only with it', async () => {
  const zombies = (name: Name): Promise<string> =>
    eventually(() => sh(name, 'ls /tmp/done >/dev/null && ps -o stat | awk "/^Z/ { n++ } END { print n + 0 }"'));
  expect(await zombies('reaped')).toBe('0\n');
  expect(Number(await zombies('unreaped'))).toBeGreaterThanOrEqual(5);
});
