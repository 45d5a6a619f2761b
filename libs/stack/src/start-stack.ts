import { join } from 'node:path';
import { type Cluster, freePort, type IngressPorts, startCluster, startNats, Workspace } from '@kimo/cluster';
import { KubeClient } from '@kimo/kube';
import { EnvReader, exposureSetting } from '@kimo/service';
import { clusterSettings } from './cluster-settings';
import { natsUsersConfig, newSecrets } from './credentials';
import { attachToExistingCluster } from './existing-cluster';
import { namespacesOf } from './namespaces-and-roles';
import { kubectlOf } from './kubectl';
import { localIngressPorts, openLocalIngress } from './local-ingress';
import { localRouterPorts, openLocalRouter } from './local-router';
import { crdManifests } from './manifests';
import { provisionCluster } from './provision';
import { bundleOf, Replica } from './replica';
import { ALL_SERVICES, servesHttp, type Service, SERVICES, type Settings } from './services';
import type { Stack, StackOptions } from './stack';

// The services inherit only these variables, so that no KIMO_ setting or kube context reaches them by accident.
const INHERITED_VARIABLES = ['PATH', 'TZ', 'NODE_EXTRA_CA_CERTS'];

/** One entry for each replica. A simulated pod accepts no connection, so there the router runs only if it is named. */
function replicasToStart(options: StackOptions): Service[] {
  const { replicas = 1, env = {} } = options;
  const countOf = (service: Service): number => (typeof replicas === 'number' ? replicas : (replicas[service] ?? 1));
  const isRouterWanted = hasRealNodes(options) || (typeof replicas === 'object' && 'router' in replicas);
  const services = exposureSetting(new EnvReader(env)) === 'router' && isRouterWanted ? ALL_SERVICES : SERVICES;
  return services.flatMap((service) => Array.from({ length: countOf(service) }, () => service));
}

function hasRealNodes(options: StackOptions): boolean {
  return 'nodes' in options && options.nodes === 'real';
}

/** Starts a cluster, NATS and the services, and waits until all are ready. A start that fails leaves nothing behind. */
export async function startStack(options: StackOptions): Promise<Stack> {
  const servicesToStart = replicasToStart(options);
  servicesToStart.forEach(bundleOf);
  return Workspace.open(options.dir, '', async (workspace) => {
    const stack = await build(workspace, options);
    options.signal?.throwIfAborted();
    if (servicesToStart.length > 0) options.onProgress?.('Starting the services');
    for (const service of servicesToStart) (await stack.newReplica(service)).launch();
    await stack.ready();
    return stack;
  });
}

function startOrAttachCluster(options: StackOptions, dir: string, ingressPorts?: IngressPorts): Promise<Cluster> {
  const { cluster, env = {}, onProgress } = options;
  if ('kubeconfig' in options) return attachToExistingCluster(options.kubeconfig, env, onProgress);
  const manifests = [...crdManifests(), ...(cluster?.manifests ?? [])];
  const ingress = ingressPorts && { ingress: true, ingressPorts };
  return startCluster({ onProgress, ...cluster, ...ingress, nodes: options.nodes, dir, manifests });
}

async function build(workspace: Workspace, options: StackOptions): Promise<Stack> {
  const { env = {}, onProgress } = options;
  const { dir } = workspace;
  const namespaces = namespacesOf(env);
  const secrets = newSecrets(env);
  const ingressPorts = hasRealNodes(options) ? await localIngressPorts(env) : undefined;
  const routerPorts = await localRouterPorts(options);
  const cluster = await startOrAttachCluster(options, join(dir, 'cluster'), ingressPorts);
  workspace.defer(() => cluster.stop());
  options.signal?.throwIfAborted();
  const nats = await startNats({ dir: join(dir, 'nats'), config: natsUsersConfig(secrets), onProgress });
  workspace.defer(() => nats.stop());
  const client = KubeClient.fromFile(cluster.kubeconfig);
  workspace.defer(async () => client.close());

  const view = await kubectlOf(cluster, dir)(['config', 'view', '--minify', '--flatten', '-o', 'json']);
  const [entry] = (JSON.parse(view) as { clusters: [{ cluster: object }] }).clusters;
  const kubeconfigs = await provisionCluster(client, entry.cluster, env);
  for (const service of ALL_SERVICES) workspace.write(`kubeconfig/${service}`, kubeconfigs[service]);

  const router = routerPorts && (await openLocalRouter(workspace, cluster, nats, routerPorts, env));
  const common: Settings = {
    ...Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, process.env[name]])),
    ...clusterSettings(cluster, 'nodes' in options ? options.nodes : undefined),
    ...(ingressPorts &&
      (await openLocalIngress(workspace, client, { ...ingressPorts, address: cluster.nodeAddress }, env))),
    ...router?.settings,
    KIMO_LISTEN_HOST: '127.0.0.1',
    KIMO_ADMIN_TOKEN: secrets.adminToken,
    KIMO_JWT_SECRET: secrets.jwtSecret,
    ...env,
    ...(await options.prepare?.(cluster, client)),
  };
  const all: Replica[] = [];
  const nextIndex = new Map<Service, number>();
  workspace.defer(async () => void (await Promise.all(all.map((replica) => replica.kill()))));

  const stack: Stack = {
    ...namespaces,
    dir,
    cluster,
    client,
    nats,
    secrets,
    replicas: (service) => all.filter((replica) => !service || replica.service === service),
    replica(service, index = 0) {
      const replica = all.find(({ name }) => name === `${service}-${index}`);
      if (!replica) throw new Error(`The stack has no replica ${index} of ${service}.`);
      return replica;
    },
    async newReplica(service, overrides) {
      const index = nextIndex.get(service) ?? 0;
      nextIndex.set(service, index + 1);
      const name = `${service}-${index}`;
      const chosenPort = index === 0 ? options.ports?.[service] : undefined;
      const access = {
        KUBECONFIG: stack.kubeconfigOf(service),
        KIMO_NATS_URL: nats.url,
        KIMO_NATS_USER: undefined,
        KIMO_NATS_PASSWORD: secrets.natsPasswords[service],
      };
      if (service === 'router' && !router) throw new Error('The router runs only with KIMO_EXPOSURE=router.');
      const placement = service === 'router' ? await router?.placeReplica(index) : undefined;
      const replica = new Replica({
        ...placement,
        service,
        name,
        opsPort: await freePort(),
        port: servesHttp(service) ? (chosenPort ?? (await freePort())) : undefined,
        logFile: join(dir, 'log', `${name}.log`),
        settings: { ...common, ...access, ...placement?.settings, ...overrides },
      });
      all.push(replica);
      return replica;
    },
    async addReplica(service, overrides) {
      const replica = await stack.newReplica(service, overrides);
      await replica.start();
      return replica;
    },
    gatewayUrl: (index) => stack.replica('gateway', index).url,
    adapterUrl: (index) => stack.replica('backend-adapter', index).url,
    kubeconfigOf: (service) => join(dir, 'kubeconfig', service),
    async ready() {
      await Promise.all(all.filter(({ shouldRun }) => shouldRun).map((replica) => replica.ready()));
    },
    stop: () => workspace.close(),
  };
  return stack;
}
