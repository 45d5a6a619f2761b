import { packageRoot, SETUID_IMAGE } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import type { ContainerSpec } from '@kimo/crd';
import { CONFIG_MAPS, NODES, type Pod } from '@kimo/kube';
import { applyManifests } from '@kimo/stack';
import { eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT } from './containers';
import { endpointOf, talk, visit } from './player';

const kimo = useKimo({
  env: {
    ...LONG_PROBE_TIMEOUT,
    KIMO_ALLOWED_EXCEPTIONS: 'root,writableRoot,privilegeEscalation,privileged,capability:SYS_CHROOT',
  },
});

async function podWith(name: string, spec: TemplateOverrides): Promise<Pod> {
  await kimo.template(name, spec);
  return kimo.podOf((await kimo.as({ team: name }).start(name)).name);
}

describe('a container', () => {
  const rootFlag: ContainerSpec = { image: SETUID_IMAGE, flag: { file: '/flag.txt', readableBy: 'root' } };
  const CONTAINERS = {
    plain: rootFlag,
    furnished: {
      security: { runAsUser: 1337, runAsGroup: 42 },
      flag: { env: 'FLAG', file: '/etc/flag' },
      env: [{ name: 'NOTE', value: 'is $(FLAG)' }],
      writablePaths: ['/var/lib/app'],
      files: [
        { path: '/etc/cookies.json', content: '{"a":"$(FLAG)","b":"$(FLAG)","c":"$(OTHER)"}' },
        { path: '/var/lib/app/seed', configMapKeyRef: { name: 'seed', key: 'rows' } },
        { path: '/app/key', secretKeyRef: { name: 'signing', key: 'flag' } },
        { path: '/app/run', content: '#!/bin/sh\necho ran\n', mode: 0o555 },
        { path: '/app/empty', content: '' },
      ],
    },
    root: { security: { runAsUser: 0 } },
    writable: { security: { writableRoot: true } },
    jail: { security: { runAsUser: 0, capabilities: ['SYS_CHROOT'] } },
    privileged: { security: { runAsUser: 0, privileged: true } },
  } satisfies Record<string, ContainerSpec>;
  const pods = new Map<string, Pod>();
  const sh = (name: keyof typeof CONTAINERS, script: string): Promise<string> =>
    kimo.exec(pods.get(name) ?? '', script);
  // A careless string replacement or variable expansion would change this flag.
  const FLAG = 'ctf{$&_$$_é}';

  beforeAll(async () => {
    await Promise.all([
      kimo.secret('flag', FLAG),
      kimo.secret('signing', 'private'),
      kimo.api(CONFIG_MAPS).create({ metadata: { name: 'seed' }, data: { rows: 'one,two' } }),
    ]);
    const starts = Object.entries(CONTAINERS).map(async ([name, container]) =>
      pods.set(name, await podWith(name, { flagSecretRef: { name: 'flag' }, container })),
    );
    await Promise.all(starts);
  });

  it('gets the flag as a variable and a file, as its own user', async () => {
    expect(await sh('furnished', 'id -u; id -g; echo "$FLAG"; echo "$NOTE"; cat /etc/flag')).toBe(
      `1337\n42\n${FLAG}\nis ${FLAG}\n${FLAG}`,
    );
    expect(await sh('root', 'env')).not.toContain('ctf{');
  });

  it("gets files from the template, a ConfigMap and a Secret, beside the image's own", async () => {
    expect(JSON.parse(await sh('furnished', 'cat /etc/cookies.json'))).toEqual({ a: FLAG, b: FLAG, c: '$(OTHER)' });
    expect(await sh('furnished', '/app/run; cat /app/empty /var/lib/app/seed /app/key')).toBe('ran\none,twoprivate');
    expect(await sh('furnished', 'cat /etc/passwd')).toContain('root:');
  });

  it('writes to its writable paths and nowhere else', async () => {
    expect(await sh('furnished', 'echo kept > /var/lib/app/db; cat /var/lib/app/db')).toBe('kept\n');
    for (const path of ['/var/lib/other', '/var/lib/app/seed', '/etc/flag'])
      await expect(sh('furnished', `echo x > ${path}`)).rejects.toThrow(/Read-only file system|Permission denied/);
  });

  it("cannot read root's flag, even through a setuid program, without the exception", async () => {
    expect(await sh('plain', 'stat -c "%u %a" /flag.txt /readflag')).toBe('0 400\n0 4755\n');
    await expect(sh('plain', 'cat /flag.txt')).rejects.toThrow('Permission denied');
    expect(await sh('plain', '/readflag; echo $?')).toBe('1\n');
  });

  it('as root, can hand a file to another user, and has no more', async () => {
    expect(await sh('root', 'id -u; touch /tmp/x; chown 33:33 /tmp/x; stat -c %u /tmp/x')).toBe('0\n33\n');
    expect(await sh('root', 'grep -E "^(CapEff|NoNewPrivs)" /proc/self/status')).toMatch(/\s0+eb\nNoNewPrivs:\s1/);
    await expect(sh('root', 'touch /x')).rejects.toThrow('Read-only file system');
  });

  it('has a writable root only if it asks', async () => {
    const mode = 'awk \'$2 == "/" { print substr($4, 1, 2) }\' /proc/mounts';
    expect(await Promise.all([sh('writable', mode), sh('plain', mode)])).toEqual(['rw\n', 'ro\n']);
  });

  it('has a capability only if it asks', async () => {
    expect(await sh('jail', 'chroot / echo inside')).toBe('inside\n');
    await expect(sh('root', 'chroot / echo inside')).rejects.toThrow('Operation not permitted');
  });

  it('is privileged only if it asks, and has no token even then', async () => {
    const mount = 'mkdir /tmp/m && mount -t tmpfs none /tmp/m && echo mounted';
    expect(await sh('privileged', mount)).toBe('mounted\n');
    await expect(sh('root', mount)).rejects.toThrow(/permission denied/i);
    await expect(sh('privileged', 'ls /var/run/secrets')).rejects.toThrow('No such file');
  });
});

it.each<[string, TemplateOverrides, string]>([
  [
    'forbidden',
    { container: { security: { capabilities: ['SYS_ADMIN'] } } },
    'add capability:SYS_ADMIN to KIMO_ALLOWED_EXCEPTIONS',
  ],
  ['twins', { companions: [{ name: 'main', image: 'x' }] }, 'another container is named main'],
  [
    'port-twice',
    { companions: [{ name: 'db', image: 'x', ports: [{ name: 'http', containerPort: 80 }] }] },
    'another port has http',
  ],
  ['probe', { container: { readiness: { port: 81 } } }, 'spec.container.readiness.port must be one of'],
  ['range', { network: { egress: [{ cidr: '203.0.113.1/24' }] } }, 'spec.network.egress[0].cidr must be a range'],
])('the template %s is not ready, and says what to change', async (name, spec, advice) => {
  await kimo.template(name, spec, { wait: false });
  const status = await until(async () => (await kimo.templates.get(name))?.status);
  expect(status).toMatchObject({ ready: false, message: expect.stringContaining(advice) });
});

describe('the examples, as they are committed', () => {
  const player = (): ReturnType<typeof kimo.as> => kimo.as({ team: 'guest' });

  beforeAll(async () => {
    await kimo.kubectl(['apply', '-k', `${packageRoot()}/k8s/examples`]);
    await kimo.kubectl(['apply', '-f', `${packageRoot()}/k8s/examples/demo-setuid.yaml`]);
    for (const name of ['demo-web', 'demo-tcp', 'demo-database', 'demo-setuid', 'demo-final'])
      await until(async () => (await kimo.admin.get<{ ready?: boolean }>(`/templates/${name}`)).body.ready);
  });

  it('can each be solved', async () => {
    const start = (template: string): Promise<InstanceView> => kimo.as({ team: template }).start(template);
    const solutions = [
      start('demo-web').then((it) => visit(endpointOf(it), '/keep-out.txt')),
      start('demo-tcp').then((it) => talk(endpointOf(it, 'quiz'), '42\n')),
      start('demo-database').then(async (it) => {
        const search = (query: string): Promise<string> => visit(endpointOf(it), `/cgi-bin/search?q=${query}`);
        expect(await search('tea')).toMatch(/\r\n\r\npublic tea[^\n]*\n$/);
        expect(await search('flag')).not.toContain('flag{');
        return search('x|flag');
      }),
      start('demo-setuid').then(async (it) => {
        const shell = (line: string): Promise<string> => talk(endpointOf(it, 'shell'), `${line}\nexit\n`);
        expect(await shell('cat /flag.txt')).toContain('Permission denied');
        return shell('/readflag');
      }),
    ];
    expect((await Promise.all(solutions)).map((reply) => /flag\{.*\}/.exec(reply)?.[0])).toEqual([
      'flag{robots_know_best}',
      'flag{six_times_seven}',
      expect.stringMatching(/^flag\{mind_your_patterns_[0-9a-f]{24}\}$/),
      'flag{borrowed_powers}',
    ]);
  });

  it('have a round that opens and closes on time', async () => {
    const schedule = (times: object): Promise<string> =>
      kimo.kubectl([
        'patch',
        'challengeset',
        'demo-finals',
        '--type=merge',
        '-p',
        JSON.stringify({ spec: { schedule: times } }),
      ]);
    expect((await player().get('/templates/demo-final')).status).toBe(404);
    await schedule({ startAt: new Date(Date.now() + 1_000).toISOString() });
    const instance = await eventually(() => player().start('demo-final'));
    expect(await visit(endpointOf(instance))).toContain('flag{right_on_time}');
    await schedule({ endAt: new Date(Date.now() + 1_000).toISOString() });
    await eventually(async () => expect(await kimo.leftovers(instance.name)).toEqual([]));
    expect((await player().get('/templates/demo-final')).status).toBe(404);
  });
});

// This test comes last, because it taints the only node.
it('places pods by runtime class, selector and toleration, and gives them the pull secrets', async () => {
  const nodes = kimo.api(NODES);
  const node = (await nodes.list())[0]?.metadata.name ?? '';
  await kimo.kubectl(['label', 'node', node, 'pool=ctf']);
  await kimo.kubectl(['taint', 'node', node, 'pool=ctf:NoSchedule']);
  const overhead = { podFixed: { cpu: '7m' } };
  await applyManifests(kimo.stack.client, [
    { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'sandbox' }, handler: 'runc', overhead },
  ]);
  const placed = {
    nodeSelector: { pool: 'ctf' },
    tolerations: [{ key: 'pool', value: 'ctf' }],
    runtimeClassName: 'sandbox',
    imagePullSecrets: [{ name: 'registry' }],
  };
  const waitingReasonOf = async (template: string, change: TemplateOverrides): Promise<string> => {
    await kimo.template(template, { ...placed, ...change });
    const { name } = (await kimo.as({ team: template }).post<InstanceView>('/instances', { template })).body;
    return until(async () => {
      const { reason } = (await kimo.admin.get<InstanceView>(`/instances/${name}`)).body;
      // On a busy machine, the instance may wait for its fence first.
      return reason !== 'FenceNotApplied' && reason;
    });
  };
  const [pod, ...reasons] = await Promise.all([
    podWith('placed', placed),
    waitingReasonOf('intolerant', { tolerations: [] }),
    waitingReasonOf('elsewhere', { nodeSelector: { pool: 'gpu' } }),
    waitingReasonOf('no-runtime', { runtimeClassName: 'absent' }),
  ]);
  expect(pod.spec).toMatchObject({ overhead: overhead.podFixed, imagePullSecrets: placed.imagePullSecrets });
  expect(reasons).toEqual(['Unschedulable', 'Unschedulable', 'PodRefused']);
});
