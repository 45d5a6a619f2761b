import type { ChallengeInstance, PortSpec } from '@kimo/crd';
import { LABELS, revisionSpecOf } from '@kimo/domain';
import { anInstance, aTemplateSpec, type TemplateOverrides } from '@kimo/testing';
import type { RouteKind, RoutingSettings } from '../exposure/exposure-kind';
import { EXPOSURE_KINDS } from '../exposure/exposure-kinds';
import { buildDeployment, type AssignedPodValues } from './deployment';
import { buildEndpoints } from './endpoints';
import { buildFence } from './fence';
import { isSameRoute, buildRoutes } from './routes';
import { buildSecret } from './secret';
import { buildContainerSecurityContext, buildPodSecurityContext } from './security';
import { isSameService, buildServices } from './services';
import { CHILD_ANNOTATIONS, type WorkloadInputs } from './workload-inputs';

const NODE_PORTS: RoutingSettings = {
  exposure: EXPOSURE_KINDS.nodeport,
  https: false,
  ports: { http: 80, https: 443, tls: 443, tcp: 1337 },
};
const INGRESS: RoutingSettings = { ...NODE_PORTS, exposure: EXPOSURE_KINDS.ingress, domain: 'ctf.test' };
const GATEWAY: RoutingSettings = {
  ...INGRESS,
  exposure: EXPOSURE_KINDS.gateway,
  gateway: { namespace: 'edge', name: 'public' },
};

const routesOf = (inputs: WorkloadInputs, routing: RoutingSettings, protocol: RouteKind['protocol']) =>
  routing.exposure.routeKinds
    .filter((kind) => kind.protocol === protocol)
    .flatMap((kind) => buildRoutes(inputs, routing, kind));

const http: PortSpec = { name: 'http', containerPort: 80, expose: true };
const shell: PortSpec = { name: 'shell', containerPort: 1337, expose: true };
const db = { name: 'db', image: 'db', ports: [{ name: 'db', containerPort: 5432 }] };
const shared = anInstance({ spec: { team: undefined } });
const preview = anInstance({ spec: { team: undefined, preview: true } });

function inputsOf(spec: TemplateOverrides = {}, instance: ChallengeInstance = anInstance()): WorkloadInputs {
  return { instance, revision: 'r1', revisionSpec: revisionSpecOf(aTemplateSpec(spec)) };
}
const withPorts = (ports: PortSpec[], instance?: ChallengeInstance): WorkloadInputs =>
  inputsOf({ container: { ports } }, instance);

describe('endpoints', () => {
  const connect = (
    port: PortSpec,
    routing: RoutingSettings,
    instance?: ChallengeInstance,
    host = '192.0.2.1',
  ): unknown =>
    buildEndpoints(withPorts([port], instance), routing, () => ({ host, port: 30_001 }))[0]?.connect.replace(
      /[0-9a-f]{20}/,
      'X',
    );

  it.each<[PortSpec, RoutingSettings, string | undefined]>([
    [http, NODE_PORTS, 'http://192.0.2.1:30001'],
    [http, { ...NODE_PORTS, https: true }, 'http://192.0.2.1:30001'],
    [http, INGRESS, 'http://web-X.ctf.test'],
    [http, { ...INGRESS, https: true }, 'https://web-X.ctf.test'],
    [http, { ...GATEWAY, ports: { ...GATEWAY.ports, http: 8000 } }, 'http://web-X.ctf.test:8000'],
    [shell, GATEWAY, 'nc 192.0.2.1 30001'],
    [{ ...shell, protocol: 'udp' }, GATEWAY, 'nc -u 192.0.2.1 30001'],
    [{ ...shell, protocol: 'tls' }, GATEWAY, 'ncat --ssl web-X.ctf.test 443'],
    [{ ...shell, expose: false }, GATEWAY, undefined],
  ])('case %#', (port, routing, expected) => {
    expect(connect(port, routing)).toBe(expected);
  });

  it('bracket an IPv6 address in a URL', () => {
    expect(connect(http, NODE_PORTS, undefined, '2001:db8::1')).toBe('http://[2001:db8::1]:30001');
  });

  it('have a fixed host name on the shared instance, but not on a preview', () => {
    const fixed = { ...http, hostname: 'board' };
    expect(connect(fixed, INGRESS, shared)).toBe('http://board.ctf.test');
    expect(connect({ ...http, hostname: 'board.example' }, INGRESS, shared)).toBe('http://board.example');
    expect(connect(fixed, INGRESS, preview)).toBe('http://web-X.ctf.test');
    expect(connect(fixed, NODE_PORTS, shared)).toBe('http://192.0.2.1:30001');
  });
});

describe('Services', () => {
  it('publish only what is exposed and not routed', () => {
    const inputs = inputsOf({
      container: { ports: [http, shell, { name: 'debug', containerPort: 9 }] },
      companions: [db],
    });
    const summary = buildServices(inputs, EXPOSURE_KINDS.ingress, true).map(({ spec }) => [
      spec?.selector?.[LABELS.container],
      spec?.type,
      spec?.ports?.map(({ name }) => name),
    ]);
    expect(summary).toEqual([
      ['main', 'NodePort', ['shell']],
      ['main', 'ClusterIP', ['http']],
      ['main', 'ClusterIP', ['http', 'shell', 'debug']],
      ['db', 'ClusterIP', ['db']],
    ]);
  });

  it('ask for the fixed port, or else the one that players were told', () => {
    const nodePort = (port: PortSpec, instance: ChallengeInstance, keepAddresses: boolean): unknown =>
      buildServices(withPorts([port], instance), EXPOSURE_KINDS.nodeport, keepAddresses)[0]?.spec?.ports?.[0]?.nodePort;
    const endpoints = buildEndpoints(withPorts([shell]), NODE_PORTS, () => ({ host: 'node', port: 30_001 }));
    const told = anInstance({ status: { endpoints } });
    expect([nodePort(shell, told, true), nodePort(shell, told, false)]).toEqual([30_001, undefined]);
    const fixed = { ...shell, nodePort: 30_037 };
    expect([nodePort(fixed, shared, false), nodePort(fixed, preview, false)]).toEqual([30_037, undefined]);
  });

  it('count as edited for a change of who reaches what, not for what Kubernetes fills in', () => {
    const draft = buildServices(withPorts([shell]), EXPOSURE_KINDS.nodeport, true)[0] ?? { metadata: { name: '' } };
    const ports = draft.spec?.ports?.map((port) => ({ ...port, nodePort: 30_001 }));
    const spec = { ...draft.spec, ports, clusterIP: '192.0.2.1', externalTrafficPolicy: 'Cluster' };
    const edits = [{}, { type: 'LoadBalancer' }, { selector: {} }, { externalIPs: ['192.0.2.2'] }];
    const results = edits.map((edit) =>
      isSameService({ metadata: shared.metadata, spec: { ...spec, ...edit } }, draft),
    );
    expect(results).toEqual([true, false, false, false]);
  });
});

describe('routes', () => {
  const inputs = withPorts([http, { ...shell, protocol: 'tls' }]);
  const [web, tls] = buildEndpoints(inputs, GATEWAY, () => ({ host: '', port: 0 }));
  const name = buildServices(inputs, EXPOSURE_KINDS.gateway, true)[0]?.metadata.name;

  it("lead from each endpoint's host name to its Service", () => {
    expect(routesOf(inputs, GATEWAY, 'tls').map(({ spec }) => spec)).toEqual([
      { parentRefs: [GATEWAY.gateway], hostnames: [tls?.host], rules: [{ backendRefs: [{ name, port: 1337 }] }] },
    ]);
    const secure = { ...INGRESS, https: true, tlsSecret: 'wildcard', ingressClass: 'nginx' };
    expect(routesOf(inputs, secure, 'http')[0]?.spec).toMatchObject({
      ingressClassName: 'nginx',
      tls: [{ hosts: [web?.host], secretName: 'wildcard' }],
      rules: [{ host: web?.host, http: { paths: [{ backend: { service: { name, port: { number: 80 } } } }] } }],
    });
  });

  it('count as edited after a change by hand or of the settings', () => {
    const stored = (generation: number, routing: RoutingSettings): boolean[] =>
      routesOf(inputs, routing, 'http').map((draft) => {
        const { annotations } = routesOf(inputs, INGRESS, 'http')[0]?.metadata ?? {};
        return isSameRoute({ metadata: { ...shared.metadata, annotations, generation } }, draft);
      });
    expect([stored(1, INGRESS), stored(2, INGRESS), stored(1, { ...INGRESS, https: true })].flat()).toEqual([
      true,
      false,
      false,
    ]);
  });
});

it('the fence lists exposed ports, and names its container only if that is alone', () => {
  const [alone, several] = [buildFence(inputsOf(), 'nodeport'), buildFence(inputsOf({ companions: [db] }), 'nodeport')];
  expect(several.spec.ingress).toEqual([{ container: 'main', port: 8080, protocol: 'tcp' }]);
  expect([alone, several].map(({ metadata }) => metadata.labels?.[LABELS.container])).toEqual(['main', undefined]);
});

describe('a pod', () => {
  function deploymentFor(spec: TemplateOverrides, assigned: AssignedPodValues = {}, routing = NODE_PORTS) {
    const inputs = inputsOf(spec);
    const settings = { routing, helperImage: 'helper', allowsRoot: false, waitForFence: false };
    return inputs.revisionSpec.containers.map((container) => buildDeployment(inputs, container, assigned, settings))[0];
  }
  const podFor = (...args: Parameters<typeof deploymentFor>) => deploymentFor(...args)?.spec?.template.spec;

  it('knows its companions by name, and its public name only if it may go there', () => {
    const routing = { ...INGRESS, ingressAddress: '192.0.2.80' };
    const endpoints = buildEndpoints(inputsOf(), routing, () => ({ host: '', port: 0 }));
    const assigned = { endpoints, addresses: { main: '192.0.2.1', db: '192.0.2.2' } };
    const peer = { ip: '192.0.2.2', hostnames: ['db'] };
    expect(podFor({}, assigned, routing)?.hostAliases).toEqual([peer]);
    expect(podFor({ network: { allowIngressController: true } }, assigned, routing)?.hostAliases).toEqual([
      peer,
      { ip: '192.0.2.80', hostnames: [endpoints[0]?.host] },
    ]);
  });

  it("has the cluster's resolver only if the fence may let it through", () => {
    const cidr = '192.0.2.0/24';
    const networks = [{}, { egress: [{ cidr, port: 443 }] }, { egress: [{ cidr, port: 53 }] }, { allowEgress: true }];
    expect(networks.map((network) => podFor({ network })?.dnsPolicy)).toEqual(['None', 'None', undefined, undefined]);
  });

  it('is replaced when its inputs change, but not for the order of its companions', () => {
    const digest = (assigned: AssignedPodValues): unknown =>
      deploymentFor({}, assigned)?.spec?.template.metadata?.annotations?.[CHILD_ANNOTATIONS.inputs];
    const addresses = { a: '192.0.2.1', b: '192.0.2.2' };
    expect(digest({ addresses: { b: addresses.b, a: addresses.a } })).toBe(digest({ addresses }));
    expect(digest({ addresses: { ...addresses, b: '192.0.2.3' } })).not.toBe(digest({ addresses }));
    expect(digest({ addresses, flagDigest: 'new' })).not.toBe(digest({ addresses }));
  });

  it('mounts /tmp once, and bounds each writable path', () => {
    const pod = podFor({ container: { writablePaths: ['/tmp/', '/data'] } });
    expect(pod?.containers[0]?.volumeMounts?.map(({ mountPath }) => mountPath)).toEqual(['/tmp', '/data']);
    expect(pod?.volumes?.map(({ emptyDir }) => emptyDir?.sizeLimit)).toEqual(['256Mi', '256Mi']);
  });

  it('has init containers only for what a Secret or an empty volume cannot give', () => {
    const initsOf = (container: TemplateOverrides['container']): unknown =>
      podFor({ container })?.initContainers?.map(({ image, securityContext }) => [image, securityContext?.runAsUser]);
    expect(initsOf({ flag: { file: '/flag', mode: 0o400, owner: 0, group: 0 } })).toBeUndefined();
    expect(initsOf({ flag: { file: '/flag', owner: 1000 } })).toEqual([['helper', undefined]]);
    expect(initsOf({ flag: { file: '/flag', group: 1001 } })).toEqual([['helper', 0]]);
    expect(initsOf({ image: 'app', seededPaths: ['/app'] })).toEqual([
      ['helper', undefined],
      ['app', undefined],
    ]);
  });

  it('keeps written files in the Secret, out of its own spec', () => {
    const spec = { container: { files: [{ path: '/a', content: 'private $(FLAG)' }] } };
    expect(JSON.stringify(podFor(spec))).not.toContain('private');
    expect(Object.values(buildSecret(inputsOf(spec), 'ctf{$&}').stringData ?? {})).toContain('private ctf{$&}');
  });
});

it('each exception brings only what it needs', () => {
  const locked = {
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
  };
  const adding = (...add: string[]): object => ({ capabilities: { drop: ['ALL'], add } });
  expect(buildContainerSecurityContext()).toEqual(locked);
  expect(buildContainerSecurityContext({ writableRoot: true })).toEqual({ ...locked, readOnlyRootFilesystem: false });
  expect(buildContainerSecurityContext({ capabilities: ['SYS_PTRACE'] })).toEqual({
    ...locked,
    ...adding('SYS_PTRACE'),
  });
  expect(buildContainerSecurityContext({ privileged: true })).toEqual({
    ...locked,
    privileged: true,
    allowPrivilegeEscalation: true,
  });
  expect(buildContainerSecurityContext({ allowPrivilegeEscalation: true })).toEqual({
    ...locked,
    ...adding('SETUID', 'SETGID'),
    allowPrivilegeEscalation: true,
  });
  expect(buildPodSecurityContext()).toMatchObject({ runAsUser: 1000, runAsGroup: 1000, runAsNonRoot: true });
  expect(buildPodSecurityContext({ runAsUser: 0 })).toMatchObject({ runAsUser: 0, runAsGroup: 0, runAsNonRoot: false });
});
