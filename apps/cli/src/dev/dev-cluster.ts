import { join, resolve } from 'node:path';
import type { NodeImages } from '@kimo/cluster';
import { KubeClient } from '@kimo/kube';
import { namespacesOf, type Settings } from '@kimo/stack';
import { CliError } from '../command-line/cli-error';
import { ClusterTarget } from '../deploy/cluster-target';
import type { GatewayClient } from '../gateway/gateway-client';
import { createGatewayClient } from '../gateway/gateway-options';
import { openNodeImages } from '../image/embedded-node';

/** The embedded cluster that a challenge is tried on. */
export interface DevCluster {
  readonly images: NodeImages;
  readonly target: ClusterTarget;
  readonly admin: GatewayClient;
  /** What to do when the cluster does not allow these exceptions. */
  exceptionAdvice(exceptions: readonly string[]): string;
  /** Stops the cluster if this process started it, unless `keepRunning` was called. */
  close(): Promise<void>;
  keepRunning(): void;
}

export type DevClusterConnection = Pick<DevCluster, 'images' | 'target' | 'admin' | 'close'>;

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

function notEmbedded(cause: string): CliError {
  return new CliError(
    'usage',
    `A folder can be run only on the embedded cluster, and ${cause}. Source the .kimo/env of npm start, ` +
      'or unset KIMO_URL and KIMO_NODE_DIR to let the command start a cluster. For any other cluster, use kimo deploy.',
    'not_embedded',
  );
}

/** Connects to the cluster that the variables of a .kimo/env describe. */
export async function connectToDevCluster(variables: Settings): Promise<DevClusterConnection> {
  const { KIMO_NODE_DIR: nodeDir, KIMO_URL, KIMO_ADMIN_TOKEN, KUBECONFIG } = variables;
  if (!nodeDir) throw notEmbedded('KIMO_URL is set without KIMO_NODE_DIR');
  const admin = createGatewayClient(KIMO_URL, KIMO_ADMIN_TOKEN);
  if (!LOOPBACK.includes(new URL(admin.url).hostname)) throw notEmbedded('KIMO_URL names another machine');
  const kubeconfig = resolve(join(nodeDir, 'kubeconfig'));
  if (KUBECONFIG && resolve(KUBECONFIG) !== kubeconfig) throw notEmbedded('KUBECONFIG names another cluster');
  const images = await openNodeImages(nodeDir);
  // Fails now, and not after a long build, if the token is that of an earlier cluster.
  await admin.request('GET', '/admin/templates');
  const client = KubeClient.fromFile(kubeconfig, { userAgent: 'kimo-dev' });
  const target = new ClusterTarget(client, namespacesOf(variables).namespace);
  return { images, admin, target, close: async () => client.close() };
}
