import type { ChallengeInstance, PortSpec } from '@kimo/crd';
import { SERVICES } from '@kimo/kube';
import { anInstance, aTemplateSpec, type TemplateOverrides } from '@kimo/testing';
import { buildDeployment } from '../build/deployment';
import { InstanceControllerConfig } from '../instance-controller.config';
import { FenceStep } from '../steps/fence.step';
import { NetworkStep } from '../steps/network.step';
import { ReachabilityStep } from '../steps/reachability.step';
import { workloadInputsOf } from '../steps/step';
import { aContextWithRevision, createStepsFixture } from '../steps/testing/steps-fixture';

const SETTINGS = {
  KIMO_EXPOSURE: 'router',
  KIMO_DOMAIN: 'ctf.test',
  KIMO_PUBLIC_HOST: 'node.test',
  KIMO_INGRESS_ADDRESS: '192.0.2.9',
  KIMO_TLS_PORT: '8443',
};
const http: PortSpec = { name: 'http', containerPort: 80, expose: true };
const shell: PortSpec = { name: 'the-shell', containerPort: 4000, expose: true };

/** Runs the steps that the exposure decides, against an API server that gives every Service the same addresses. */
async function expose(
  ports: PortSpec[],
  instance: ChallengeInstance = anInstance(),
  spec: TemplateOverrides = {},
  settings: Record<string, string> = {},
) {
  const { run, cacheOf, module } = await createStepsFixture({ ...SETTINGS, ...settings });
  cacheOf(SERVICES).beforeCreate = ({ spec = {}, ...draft }) => {
    const nodePort = spec.type === 'NodePort' ? 30_001 : undefined;
    return {
      ...draft,
      spec: { ...spec, clusterIP: '10.0.0.7', ports: spec.ports?.map((port) => ({ ...port, nodePort })) },
    };
  };
  const start = aContextWithRevision(instance, aTemplateSpec({ ...spec, container: { ports } }));
  const context = { ...start, ...(await run(NetworkStep, start)), ...(await run(FenceStep, start)) };
  const inputs = workloadInputsOf(context);
  const config = module.get(InstanceControllerConfig);
  const [pod] = inputs.revisionSpec.containers.map(
    (each) => buildDeployment(inputs, each, context, config).spec?.template.spec,
  );
  return { ...context, pod, services: cacheOf(SERVICES).list(), reach: () => run(ReachabilityStep, context) };
}

const shared = anInstance({ spec: { team: undefined } });
const preview = anInstance({ spec: { team: undefined, preview: true } });
const team = anInstance();

it.each<[string, PortSpec, ChallengeInstance, string, boolean]>([
  ['http', http, team, 'http://web-X.ctf.test', true],
  ['tls', { ...shell, protocol: 'tls' }, team, 'ncat --ssl web-X.ctf.test 443', true],
  ['tcp', shell, team, '(echo X; cat) | nc tcp.ctf.test 1337', true],
  ["a preview's tcp", shell, preview, '(echo X; cat) | nc tcp.ctf.test 1337', true],
  ['shared http', { ...http, hostname: 'board' }, shared, 'http://board.ctf.test', true],
  ['shared tcp', shell, shared, 'nc node.test 30001', false],
  ['udp', { ...shell, protocol: 'udp' }, team, 'nc -u node.test 30001', false],
  ['direct tcp', { ...shell, direct: true }, team, 'nc node.test 30001', false],
  ['direct http', { ...http, direct: true }, team, 'http://node.test:30001', false],
])('%s', async (_, port, instance, connect, isRouted) => {
  const { endpoints, routing, fence, services } = await expose([port], instance);
  expect(endpoints?.[0]?.connect.replace(/[0-9a-f]{20,}/, 'X')).toBe(connect);
  expect(services.map(({ spec }) => spec?.type)).toEqual([isRouted ? 'ClusterIP' : 'NodePort']);
  expect([routing !== undefined, fence?.spec.ingress?.[0]?.routerOnly ?? false]).toEqual([isRouted, isRouted]);
});

it('gives each port of each instance a ticket of its own, which a reset keeps and the pod is told', async () => {
  const ports = [shell, { ...shell, name: 'other', containerPort: 4001 }];
  const instances = [team, anInstance({ spec: { resetCount: 1 } }), anInstance({ metadata: { uid: 'another' } })];
  const results = await Promise.all(instances.map((instance) => expose(ports, instance)));
  const [first = [], reset, another = []] = results.map(({ endpoints = [] }) => endpoints.map(({ ticket }) => ticket));
  expect(reset).toEqual(first);
  expect(new Set([...first, ...another]).size).toBe(4);
  expect(results[0]?.pod?.containers[0]?.env).toContainEqual({
    name: 'KIMO_ENDPOINT_THE_SHELL_TICKET',
    value: first[0],
  });
});

it('tells the router where each routed port leads, and what the revision asks for', async () => {
  const { routing } = await expose([http], team, { idleTimeout: '10m', capture: { maxBytes: '1Mi' } });
  expect(routing).toEqual({
    ports: [{ name: 'http', container: 'main', containerPort: 80, serviceAddress: '10.0.0.7' }],
    startTimeout: '5m',
    idleTimeout: '10m',
    captureBytes: 2 ** 20,
  });
  expect((await expose([http], team, {}, { KIMO_EXPOSURE: 'ingress' })).routing).toBeUndefined();
});

it('waits for no probe of a routed port', async () => {
  const { reach } = await expose([http, shell]);
  expect(await reach()).toEqual({ reachable: { type: 'Reachable', isTrue: true, reason: 'NotProbed' } });
});

it("lets a bot resolve its own hosts to the router's address", async () => {
  const ports = [shell, { ...shell, name: 'other', containerPort: 4001 }, { ...http, direct: true }];
  const { pod } = await expose(ports, team, { network: { allowIngressController: true } });
  expect(pod?.hostAliases).toEqual([{ ip: '192.0.2.9', hostnames: ['tcp.ctf.test'] }]);
});

it.each(['router', 'nodeport'])("gives a check's instance no public address with the exposure %s", async (exposure) => {
  const check = anInstance({ spec: { team: undefined, checkRevision: 'r1' } });
  const ports: PortSpec[] = [http, { ...shell, protocol: 'tls' }];
  const { endpoints, routing, fence, services, reach } = await expose(ports, check, {}, { KIMO_EXPOSURE: exposure });
  expect(endpoints?.map(({ url }) => url)).toEqual(['http://10.0.0.7', 'tcp://10.0.0.7:4000']);
  expect([routing, fence?.spec.ingress, services.map(({ spec }) => spec?.type)]).toEqual([
    undefined,
    [],
    ['ClusterIP'],
  ]);
  expect((await reach()).reachable?.reason).toBe('NotProbed');
});
