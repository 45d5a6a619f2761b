import { type Cluster, freePort, type Nats, selfSignedCertificate, type Workspace } from '@kimo/cluster';
import { EnvReader, exposureSetting, SettingError } from '@kimo/service';
import { choosePublicPort, forwardFromLoopback, localDomain, WILDCARD_CERTIFICATE } from './public-ports';
import type { ReplicaOptions, RouterPorts } from './replica';
import type { Settings } from './services';
import type { StackOptions } from './stack';
import { startTcpProxy } from './tcp-proxy';

export interface LocalRouter {
  /** The settings with which the other services use the router. */
  readonly settings: Settings;
  /** Where a replica of the router runs. Players reach the first replica, and each later one has ports of its own. */
  placeReplica(index: number): Promise<Pick<ReplicaOptions, 'host' | 'commandPrefix' | 'routerPorts' | 'settings'>>;
}

/** Chooses the router's public ports, or returns undefined for any other exposure. */
export async function localRouterPorts(options: StackOptions): Promise<RouterPorts | undefined> {
  const { env = {} } = options;
  if (exposureSetting(new EnvReader(env)) !== 'router') return undefined;
  if ('kubeconfig' in options) {
    throw new SettingError(
      'KIMO_EXPOSURE',
      'cannot be router on an existing cluster, because the router has to run inside it: install KIMO there instead',
    );
  }
  return {
    http: await choosePublicPort(env, 'KIMO_HTTP_PORT'),
    https: await choosePublicPort(env, 'KIMO_HTTPS_PORT'),
    tcp: await choosePublicPort(env, 'KIMO_TCP_PORT'),
  };
}

/** NATS listens on the machine's loopback, which a process in the node's network cannot reach. */
async function forwardNatsToNode(workspace: Workspace, nats: Nats, hostAddress: string): Promise<string> {
  const port = Number(new URL(nats.url).port);
  workspace.defer(await startTcpProxy({ host: hostAddress, port }, { host: '127.0.0.1', port }));
  return `nats://${hostAddress}:${port}`;
}

/**
 * Makes a wildcard certificate, and connects the first node's network, where the router can reach pods, to NATS and to
 * players on loopback. Simulated nodes have no network, so there the router itself listens on loopback.
 */
export async function openLocalRouter(
  workspace: Workspace,
  { nodeNetwork, nodeAddress, path }: Cluster,
  nats: Nats,
  ports: RouterPorts,
  settings: Settings,
): Promise<LocalRouter> {
  const domain = localDomain(settings);
  const host = nodeNetwork ? nodeAddress : '127.0.0.1';
  const { cert, key } = await selfSignedCertificate([`*.${domain}`]);
  if (nodeNetwork) await forwardFromLoopback(workspace, host, [ports.http, ports.https, ports.tcp]);
  const natsUrl = nodeNetwork ? await forwardNatsToNode(workspace, nats, nodeNetwork.hostAddress) : nats.url;
  return {
    settings: {
      KIMO_DOMAIN: domain,
      KIMO_HTTP_PORT: String(ports.http),
      KIMO_HTTPS_PORT: String(ports.https),
      KIMO_TCP_PORT: String(ports.tcp),
      // Unlike browsers and curl, nc may not resolve a name under localhost.
      KIMO_TCP_HOST: host,
      KIMO_INGRESS_ADDRESS: host,
      KIMO_ROUTER_CIDRS: `${host}/32`,
      KIMO_ROUTER_TLS_CERT: workspace.write(WILDCARD_CERTIFICATE, cert),
      KIMO_ROUTER_TLS_KEY: workspace.write('router.key', key),
    },
    async placeReplica(index) {
      const routerPorts =
        index === 0 ? ports : { http: await freePort(), https: await freePort(), tcp: await freePort() };
      return {
        host,
        commandPrefix: nodeNetwork?.enter,
        routerPorts,
        settings: {
          PATH: path,
          KIMO_LISTEN_HOST: host,
          KIMO_NATS_URL: natsUrl,
          KIMO_ROUTER_HTTP_PORT: String(routerPorts.http),
          KIMO_ROUTER_HTTPS_PORT: String(routerPorts.https),
          KIMO_ROUTER_TCP_PORT: String(routerPorts.tcp),
        },
      };
    },
  };
}
