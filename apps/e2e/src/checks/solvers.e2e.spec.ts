import { DEMO_IMAGE } from '@kimo/cluster';
import type { InstanceView } from '@kimo/contracts';
import { type CheckSpec, currentCondition } from '@kimo/crd';
import { isPoolSpare, LABELS } from '@kimo/domain';
import { CONFIG_MAPS } from '@kimo/kube';
import { eventually, type TemplateOverrides, until, useKimo } from '@kimo/testing';
import { LONG_PROBE_TIMEOUT, scriptContainer } from '../workloads/containers';
import { CheckDriver } from './check-driver';

const kimo = useKimo({ cluster: { ingress: true }, env: { ...LONG_PROBE_TIMEOUT, KIMO_CHECKS_AT_ONCE: '6' } });
const checks = new CheckDriver(kimo);

const BASE_FLAG = 'ctf{the_base_flag}';
const GET_FLAG = 'wget -qO- $KIMO_ENDPOINT_HTTP_URL/flag';
const PORTS = [
  { name: 'http', containerPort: 8080, expose: true },
  { name: 'admin', containerPort: 8081 },
];

const solver = (script: string, more: CheckSpec = {}): CheckSpec => ({
  image: DEMO_IMAGE,
  command: ['sh', '-c', script],
  ...more,
});

/** Serves the pod's address and what `flagCommand` prints, on an exposed and an unexposed port. */
function challenge(check: CheckSpec, flagCommand = 'echo $FLAG', container: object = {}): TemplateOverrides {
  const script = `${flagCommand} > /tmp/flag; hostname -i > /tmp/ip; echo "serving $FLAG"; httpd -p 8081 -h /tmp; httpd -f -p 8080 -h /tmp`;
  return {
    flagSecretRef: { name: 'flag' },
    container: scriptContainer(script, { ports: PORTS, flag: { env: 'FLAG' }, ...container }),
    check,
  };
}

const apply = (name: string, spec: TemplateOverrides): Promise<unknown> => kimo.template(name, spec, { wait: false });

/** Every pod, Service and Secret belongs to one of these instances. */
async function expectOnlyChildrenOf(instances: readonly string[]): Promise<void> {
  const selector = { labelSelector: LABELS.instance };
  await eventually(async () => {
    const apis = [kimo.pods, kimo.deployments, kimo.services, kimo.secrets, kimo.fences, kimo.policies];
    const children = (await Promise.all(apis.map((api) => api.list(selector)))).flat();
    expect([...new Set(children.map(({ metadata }) => metadata.labels?.[LABELS.instance]))]).toEqual(instances);
  });
}

let player: InstanceView;

beforeAll(async () => {
  await kimo.secret('flag', BASE_FLAG);
  await kimo.template('played', { ...challenge({}), check: undefined, flagMode: 'perInstance' });
  player = await kimo.as({ team: 'red' }).start('played');
});

describe('a solver', () => {
  beforeAll(async () => {
    const pod = await kimo.podOf(player.name);
    const [service] = await kimo.services.list({ labelSelector: `${LABELS.instance}=${player.name}` });
    const targets = {
      'exposed-port': '$ip 8080',
      'unexposed-port': '$ip 8081',
      'other-pod': `${pod.status?.podIP} 8080`,
      'other-service': `${service?.spec?.clusterIP} 8080`,
      'other-node-port': `${kimo.cluster.nodeAddress} ${service?.spec?.ports?.[0]?.nodePort}`,
      'api-service': '$KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT',
      'api-server': `${kimo.cluster.nodeAddress} 6443`,
    };
    const tries = Object.entries(targets).map(
      ([name, target]) => `(nc -w 2 ${target} -e true 2>/dev/null && echo "${name} open" || echo "${name} shut") &`,
    );
    const script = { path: '/solve.sh', content: `#!/bin/sh\n${GET_FLAG} | base64; ${GET_FLAG}`, mode: 0o555 };
    const specs = {
      solved: { ...challenge({ image: DEMO_IMAGE, command: ['/solve.sh'], files: [script] }), paused: true },
      hangs: challenge(solver('echo trying; sleep 3600', { timeout: '2s' })),
      'floods-lines': challenge(solver('yes | head -c 1000000000; sleep 3600')),
      'floods-bytes': challenge(solver('head -c 1000000000 /dev/zero; sleep 3600')),
      guesses: challenge(solver(`echo ctf{made_up} ${BASE_FLAG}; exit 3`)),
      'no-image': challenge({ image: 'kimo.local/missing:dev', imagePullPolicy: 'Never' }),
      'no-program': challenge({ image: DEMO_IMAGE, command: ['/nothing'] }),
      'baked-in': challenge(solver(GET_FLAG), `echo ${BASE_FLAG}`, { flag: undefined }),
      explores: challenge(
        solver(
          `ip=$(wget -qO- $KIMO_ENDPOINT_HTTP_URL/ip); ${tries.join(' ')} wait; id -u; env; touch /x; ls /var/run`,
        ),
      ),
    };
    for (const [name, spec] of Object.entries(specs)) await apply(name, spec);
  });

  it("passes by printing its instance's own flag, even while a static template is paused", async () => {
    const check = await checks.result('solved');
    const template = await checks.template('solved');
    expect(check).toMatchObject({ result: 'Passed', reason: 'Solved', revision: template.status?.revision });
    expect(currentCondition(template, 'Solvable')).toMatchObject({ status: 'True', reason: 'Passed' });
    const [encoded = '', shown] = check.output?.split('\n') ?? [];
    expect([atob(encoded), shown]).toEqual([expect.stringMatching(/^ctf\{[0-9a-f]{16}\}\n$/), '[flag]']);
  });

  it("fails with the flag of an earlier check or of a player's instance", async () => {
    const earlier = await checks.result('solved');
    const flags = [
      atob(earlier.output?.split('\n')[0] ?? ''),
      await kimo.exec(await kimo.podOf(player.name), 'echo $FLAG'),
    ];
    await checks.edit('solved', { check: { command: ['echo', ...flags.map((flag) => flag.trim())] } });
    expect(await checks.result('solved', earlier)).toMatchObject({
      result: 'Failed',
      revision: earlier.revision,
      output: '[flag] [flag]\n',
    });
  });

  it("fails with a made-up flag or the base flag, and the challenge's log is kept, masked", async () => {
    expect(await checks.result('guesses')).toMatchObject({
      result: 'Failed',
      reason: 'FlagNotPrinted',
      message: expect.stringContaining('exit code 3'),
      output: '[flag] [flag]\n',
      challengeLog: '[main]\nserving [flag]\n',
    });
    expect(currentCondition(await checks.template('guesses'), 'Solvable')?.status).toBe('False');
    expect(await kimo.stack.replica('check-controller').metrics()).toMatch(
      /^kimo_check_result\{template="guesses",result="Failed".*\} 1$/m,
    );
  });

  it('passes with the flag in flagSecretRef if KIMO gives the challenge none', async () => {
    expect(await checks.result('baked-in')).toMatchObject({ result: 'Passed', output: '[flag]\n' });
  });

  it('is stopped at its timeout', async () => {
    expect(await checks.result('hangs')).toMatchObject({ result: 'Failed', reason: 'TimedOut', output: 'trying\n' });
  });

  it.each(['floods-lines', 'floods-bytes'])('is cut off if it prints 1 GB: %s', async (name) => {
    const check = await checks.result(name);
    expect([check.result, check.reason, check.output?.length]).toEqual(['Failed', 'TooMuchOutput', 4_096]);
  });

  it.each([
    ['no-image', 'kimo.local/missing:dev'],
    ['no-program', '/nothing'],
  ])('gives Error if it cannot be run: %s', async (name, cause) => {
    const message = expect.stringContaining(cause);
    expect(await checks.result(name)).toMatchObject({ result: 'Error', reason: 'SolverNotStarted', message });
  });

  it('reaches only the exposed port of its own instance, is hardened, and has no flag or token', async () => {
    const { output = '' } = await checks.result('explores');
    expect(output.match(/^\S+ (open|shut)$/gm)?.sort()).toEqual([
      'api-server shut',
      'api-service shut',
      'exposed-port open',
      'other-node-port shut',
      'other-pod shut',
      'other-service shut',
      'unexposed-port shut',
    ]);
    // A container's standard output and standard error reach its log in no fixed order.
    for (const line of [/^1000$/m, /Read-only file system/, /\/var\/run: No such file/]) expect(output).toMatch(line);
    expect(output).not.toContain('[flag]');
  });

  it('leaves nothing behind, and no trace for players or platforms', async () => {
    await checks.expectNoChecksLeft();
    await expectOnlyChildrenOf([player.name]);
    expect([...new Set(kimo.webhook.events.map(({ subject }) => subject))]).toEqual([player.name]);
    expect(JSON.stringify(await kimo.templates.list())).not.toMatch(/"(output|challengeLog|message)":"[^"]*ctf\{/);
    expect(kimo.stack.replica('check-controller').log()).not.toContain('ctf{');
  });
});

it('a check is finished and cleaned up after its controller was killed in the middle', async () => {
  await apply('interrupted', challenge(solver(`until [ -e /tmp/go ]; do usleep 100000; done; ${GET_FLAG}`)));
  const instance = await checks.runningSolver('interrupted');
  const controller = kimo.stack.replica('check-controller');
  await controller.kill();
  const [pod] = await kimo.pods.list({ labelSelector: `${LABELS.check}=interrupted` });
  expect(pod?.metadata.ownerReferences).toMatchObject([{ name: instance }]);
  await kimo.exec(pod?.metadata.name ?? '', 'touch /tmp/go');
  await controller.start();
  expect((await checks.result('interrupted')).result).toBe('Passed');
  await checks.expectNoChecksLeft();
  await expectOnlyChildrenOf([player.name]);
});

describe('with gate', () => {
  const setPage = (page: string): Promise<string> =>
    kimo.kubectl(['patch', 'configmap', 'page', '-p', JSON.stringify({ data: { page } })]);
  const status = async () => (await checks.template('gated')).status;
  const revisionOf = async (instance: string) => (await kimo.instances.get(instance))?.status?.templateRevision;
  let good: string | undefined;

  it('a template is not ready until its first revision has passed', async () => {
    await kimo.api(CONFIG_MAPS).create({ metadata: { name: 'page' }, data: { page: 'echo $FLAG' } });
    const files = [{ path: '/page.sh', configMapKeyRef: { name: 'page', key: 'page' } }];
    await apply('gated', {
      ...challenge(solver(GET_FLAG, { gate: true }), 'sh /page.sh', { files }),
      pool: { size: 1 },
    });
    const first = await until(async () => currentCondition(await checks.template('gated'), 'Ready'));
    expect(first).toMatchObject({ status: 'False', reason: 'CheckNotPassed' });
    good = (await checks.result('gated')).revision;
    await eventually(async () => expect(await status()).toMatchObject({ ready: true, revision: good, readySpares: 1 }));
  });

  it('a broken edit of a ConfigMap reaches no start, reset or pool', async () => {
    const before = await checks.result('gated');
    await setPage('echo broken');
    expect(await checks.result('gated', before)).toMatchObject({ result: 'Failed', output: 'broken\n' });
    const message = expect.stringMatching(/stay on the last revision that passed.*failed its check/);
    await eventually(async () => expect(await status()).toMatchObject({ ready: true, revision: good, message }));

    const blue = kimo.as({ team: 'blue' });
    const { name, outdated } = await blue.start('gated');
    const claimedPod = await kimo.podOf(name);
    expect((await blue.post(`/instances/${name}/reset`)).status).toBeLessThan(300);
    const newPod = await until(async () =>
      [await kimo.podOf(name)].find(({ metadata }) => metadata.uid !== claimedPod.metadata.uid),
    );
    await eventually(async () => expect(await kimo.exec(newPod, 'cat /tmp/flag')).toBe(`${BASE_FLAG}\n`));
    const spare = await until(async () =>
      (await kimo.instances.list()).find((each) => isPoolSpare(each) && each.status?.templateRevision),
    );
    expect([outdated, await revisionOf(name), spare.status?.templateRevision]).toEqual([false, good, good]);
  });

  it('a broken image is held back too, and the fix is released', async () => {
    await setPage('echo fixed $FLAG');
    await checks.edit('gated', { container: { image: 'kimo.local/missing:dev', imagePullPolicy: 'Never' } });
    await eventually(async () => expect((await checks.result('gated')).reason).toBe('InstanceFailed'));
    const held = await status();
    expect(held?.ready).toBe(true);
    expect(held?.revision).not.toBe(held?.checkTarget?.revision);

    await checks.edit('gated', { container: { image: DEMO_IMAGE } });
    const fixed = await checks.result('gated');
    expect(fixed.result).toBe('Passed');
    await eventually(async () => expect(await status()).toMatchObject({ revision: fixed.revision, message: '' }));
  });
});

describe('behind a router', () => {
  const ROUTING = { KIMO_DOMAIN: 'ctf.example', KIMO_GATEWAY: 'default/unused' };

  it.each([
    ['ingress', 'tcp'],
    ['gateway', 'tls'],
    ['router', 'tls'],
  ] as const)("a solver reaches a companion's port directly: %s, %s", async (exposure, protocol) => {
    await Promise.all(
      (['template-controller', 'instance-controller'] as const).map((service) =>
        kimo.stack.replica(service).restart({ ...ROUTING, KIMO_EXPOSURE: exposure }),
      ),
    );
    const shell = scriptContainer('nc -ll -p 1337 -e echo $FLAG', {
      name: 'shell',
      ports: [{ name: 'shell', containerPort: 1337, expose: true, protocol }],
      flag: { env: 'FLAG' },
    });
    const script = `${GET_FLAG} && nc $KIMO_ENDPOINT_SHELL_HOST $KIMO_ENDPOINT_SHELL_PORT`;
    await apply(exposure, { ...challenge(solver(script), 'echo page'), companions: [shell] });
    expect(await checks.result(exposure)).toMatchObject({ result: 'Passed', output: 'page\n[flag]\n' });
  });
});
