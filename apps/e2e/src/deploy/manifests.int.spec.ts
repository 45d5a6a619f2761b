import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Cluster, ensurePrograms, GATEWAY_API_CRDS, packageRoot, run, startCluster } from '@kimo/cluster';
import type { ConfigMap, Deployment, Pod } from '@kimo/kube';
import {
  ALL_SERVICES,
  exampleManifests,
  type Kubectl,
  kubectlOf,
  type Manifest,
  NATS_USERS,
  parseManifests,
  podSecurityFor,
  SERVICES,
} from '@kimo/stack';
import { scratchDir, START_TIMEOUT_MS, until } from '@kimo/testing';
import { writeOverlay } from './overlay';

const dir = scratchDir();
const k8s = (path: string): string => join(packageRoot(), 'k8s', path);
let cluster: Cluster;
let kubectl: Kubectl;

const render = async (path: string): Promise<Manifest[]> => parseManifests(await kubectl(['kustomize', path]));
const production = (...components: string[]): Promise<Manifest[]> =>
  render(writeOverlay(join(dir, components.join('+')), 'overlays/production', components));
const namesOf = (manifests: Manifest[], wanted: string): string[] =>
  manifests.filter(({ kind }) => kind === wanted).map(({ metadata }) => metadata.name);
const find = <T>(manifests: Manifest[], wanted: string, name: string): T =>
  manifests.find(({ kind, metadata }) => kind === wanted && metadata.name === name) as T;

interface ComposeService {
  build?: { args?: object };
  command: string[];
  environment?: Record<string, string>;
  image?: string;
  network_mode?: string;
  ports?: { host_ip: string }[];
}

/** The services as Compose resolves them, in a copy of the project's files that has this kimo.env, or has none. */
async function composeServices(kimoEnv?: string, ...flags: string[]): Promise<Record<string, ComposeService>> {
  const cwd = join(dir, 'compose');
  rmSync(cwd, { recursive: true, force: true });
  for (const path of ['docker-compose.yml', 'tools/compose'])
    cpSync(join(packageRoot(), path), join(cwd, path), { recursive: true });
  if (kimoEnv) writeFileSync(join(cwd, 'kimo.env'), kimoEnv);
  const env = { PATH: await ensurePrograms(['docker-compose']), HOME: dir };
  return JSON.parse(await run(['docker-compose', ...flags, 'config', '--format=json'], { cwd, env })).services;
}

/** Pod Security only warns about a Deployment, so warnings count as errors here. */
function dryRun(manifests: Manifest[]): Promise<string> {
  const items = manifests.filter(
    ({ apiVersion, kind }) => !apiVersion.startsWith('monitoring.') && kind !== 'Namespace',
  );
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  return kubectl(['apply', '--dry-run=server', '--warnings-as-errors', '-f', '-'], list);
}

beforeAll(async () => {
  const manifests = GATEWAY_API_CRDS;
  cluster = await startCluster({ nodes: 'simulated', fastDisk: true, dir: join(dir, 'cluster'), manifests });
  kubectl = kubectlOf(cluster, dir);
  await kubectl(['apply', '-k', k8s('base/namespaces')]);
}, START_TIMEOUT_MS);

afterAll(async () => {
  await cluster?.stop();
  rmSync(dir, { recursive: true, force: true });
});

it.each(ALL_SERVICES)('the base of %s is whole, and holds nothing of the others', async (service) => {
  const manifests = await render(k8s(`base/${service}`));
  for (const kind of ['ServiceAccount', 'Deployment', 'PodDisruptionBudget', 'NetworkPolicy']) {
    expect(namesOf(manifests, kind)).toEqual([service]);
  }
  expect(JSON.stringify(manifests)).not.toContain('SERVICE');
  const { spec } = find<Deployment>(manifests, 'Deployment', service);
  expect(spec?.template.spec).toMatchObject({
    serviceAccountName: service,
    containers: [{ image: `kimo.local/${service}` }],
  });
  expect(spec?.template.metadata?.labels?.['kimo.io/nats-client'] === 'true').toBe(NATS_USERS.includes(service));
  await dryRun(manifests);
});

it('the API server accepts the dev overlay', async () => {
  expect(await dryRun(await render(k8s('overlays/dev')))).toContain('statefulset.apps/nats created');
});

it('the API server accepts production with every component, and no Secret ships with it', async () => {
  const manifests = await production(...readdirSync(k8s('components')));
  expect(await dryRun(manifests)).toContain('deployment.apps/gateway created');
  expect(namesOf(manifests, 'Secret')).toEqual([]);
});

it('autoscaling alone decides the replicas of what it scales', async () => {
  const manifests = await production('autoscaling');
  const unset = SERVICES.filter((name) => find<Deployment>(manifests, 'Deployment', name).spec?.replicas === undefined);
  expect(unset.toSorted()).toEqual(namesOf(manifests, 'HorizontalPodAutoscaler'));
  expect(unset).toContain('gateway');
});

it('external-nats leaves NATS out, and its address to the settings', async () => {
  const manifests = await production('external-nats');
  expect(manifests.filter(({ metadata }) => metadata.name.startsWith('nats'))).toEqual([]);
  expect(JSON.stringify(manifests)).not.toContain('KIMO_NATS_URL');
});

it('only the component router adds the router, and it gives NATS the password that the router has', async () => {
  expect(namesOf(await production(), 'Deployment')).not.toContain('router');
  const manifests = await production('router');
  expect(find<ConfigMap>(manifests, 'ConfigMap', 'kimo-settings').data?.KIMO_EXPOSURE).toBe('router');
  expect(find<Deployment>(manifests, 'Deployment', 'router').spec?.replicas).toBe(2);
  const { env = [] } = find<Deployment>(manifests, 'StatefulSet', 'nats').spec?.template.spec?.containers[0] ?? {};
  // A variable can refer only to those before it.
  expect(env.filter(({ name }) => name.startsWith('ROUTER'))).toEqual([
    { name: 'ROUTER', valueFrom: { secretKeyRef: { name: 'router', key: 'KIMO_NATS_PASSWORD' } } },
    { name: 'ROUTER_PASSWORD', value: "'$(ROUTER)'" },
  ]);
  expect(JSON.stringify(await production('router', 'external-nats'))).not.toContain('KIMO_NATS_URL');
});

it.each(['exceptions', 'privileged-exceptions'])('%s relaxes Pod Security as far as its list needs', async (name) => {
  const manifests = await production(name);
  const allowed = find<ConfigMap>(manifests, 'ConfigMap', 'kimo-settings').data?.KIMO_ALLOWED_EXCEPTIONS;
  const levelOf = (namespace: string): string | undefined =>
    find<Manifest>(manifests, 'Namespace', namespace).metadata.labels?.['pod-security.kubernetes.io/enforce'];
  expect(allowed).toContain('root');
  expect([levelOf('kimo'), levelOf('kimo-system')]).toEqual([podSecurityFor(allowed), 'restricted']);
});

it('kimo up applies the same examples as kustomize', async () => {
  const rendered = await render(k8s('examples'));
  const applied = exampleManifests({ namespace: 'kimo', embedded: true });
  expect(applied).toHaveLength(rendered.length);
  expect(applied).toEqual(expect.arrayContaining(rendered));
});

it(
  'Compose accepts its file, which builds each service and publishes only on loopback',
  async () => {
    const services = await composeServices();
    for (const SERVICE of SERVICES) {
      expect(services[SERVICE]?.build?.args).toEqual({ SERVICE });
      expect(services[SERVICE]?.command[0]).toBe(`--env-file=/state/${SERVICE}.env`);
    }
    const hosts = Object.values(services).flatMap(({ ports = [] }) => ports.map((port) => port.host_ip));
    expect(new Set(hosts)).toEqual(new Set(['127.0.0.1']));
  },
  START_TIMEOUT_MS,
);

it(
  'Compose gives each service the defaults, and lets kimo.env override any of them',
  async () => {
    const [plain, changed] = [
      await composeServices(),
      await composeServices('KIMO_PUBLIC_HOST=ctf.example\nKIMO_WAIT_FOR_FENCE=false\n'),
    ];
    for (const service of SERVICES) {
      const defaults = plain[service]?.environment;
      expect(defaults).toMatchObject({
        KIMO_NATS_URL: 'nats://nats:4222',
        KIMO_PUBLIC_HOST: '127.0.0.1',
        KIMO_WAIT_FOR_FENCE: 'true',
      });
      expect(changed[service]?.environment).toEqual({
        ...defaults,
        KIMO_PUBLIC_HOST: 'ctf.example',
        KIMO_WAIT_FOR_FENCE: 'false',
      });
    }
  },
  START_TIMEOUT_MS,
);

it(
  "Compose runs the router only on request, in the node's network and on published ports",
  async () => {
    expect((await composeServices()).router).toBeUndefined();
    const settings = readFileSync(join(packageRoot(), 'tools/compose/router.env'), 'utf8');
    const { router, k3s } = await composeServices(settings, '--profile=router');
    expect(router).toMatchObject({ network_mode: 'service:k3s', environment: { KIMO_EXPOSURE: 'router' } });
    for (const name of ['HTTP', 'HTTPS', 'TCP']) {
      const published = router?.environment?.[`KIMO_${name}_PORT`];
      const target = Number(router?.environment?.[`KIMO_ROUTER_${name}_PORT`]);
      expect(k3s?.ports).toContainEqual(expect.objectContaining({ published, target }));
    }
  },
  START_TIMEOUT_MS,
);

it(
  'production waits for the fence, and runs the release of NATS that Compose runs',
  async () => {
    const manifests = await production();
    expect(find<ConfigMap>(manifests, 'ConfigMap', 'kimo-settings').data?.KIMO_WAIT_FOR_FENCE).toBe('true');
    expect(find<Deployment>(manifests, 'StatefulSet', 'nats').spec?.template.spec?.containers).toMatchObject([
      {
        image: (await composeServices()).nats?.image,
        readinessProbe: { httpGet: { path: '/healthz?js-server-only=true' } },
      },
    ]);
  },
  START_TIMEOUT_MS,
);

it(
  'actionlint accepts the workflow',
  async () => {
    const env = { PATH: await ensurePrograms(['actionlint']) };
    expect(await run(['actionlint', '.github/workflows/ci.yml'], { cwd: packageRoot(), env })).toBe('');
  },
  START_TIMEOUT_MS,
);

// This test comes last, because it changes the cluster. Pod Security refuses a pod, but only warns about a Deployment.
it('the API server admits every pod of production, with a priority above that of challenges', async () => {
  await kubectl(['apply', '-k', k8s('overlays/production')]);
  const system = (...args: string[]): Promise<string> => kubectl(['--namespace=kimo-system', 'get', ...args]);
  const outcome = await until(async () => {
    const refusals = await system('events', '--field-selector=reason=FailedCreate');
    const pods = (await system('pods', '-o', 'name')).trim().split('\n');
    return refusals || (pods.length === 2 * SERVICES.length + 3 && 'admitted');
  });
  expect(outcome).toBe('admitted');
  const { items } = JSON.parse(await system('pods', '-o', 'json')) as { items: Pod[] };
  expect(new Set(items.map(({ spec }) => spec?.priority))).toEqual(new Set([1_000_000]));
});
