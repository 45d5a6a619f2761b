import type { StreamList } from '@kimo/contracts';
import type { KubeObject } from '@kimo/crd';
import { type KubeClient, KubeError, type ResourceClient, type ResourceType } from '@kimo/kube';
import type { Command } from 'commander';
import { type ClusterOptions, contextOption, kubeconfigOption, namespaceOption } from '../cluster/cluster-options';
import { openCluster } from '../cluster/open-cluster';
import { CliError } from '../command-line/cli-error';
import { createInterruptSignal } from '../command-line/interrupt-signal';
import { type JsonOption, jsonOption } from '../command-line/options';
import { clearProgress } from '../command-line/output';
import type { GatewayClient } from '../gateway/gateway-client';
import { adminTokenOption, createGatewayClient, type GatewayOptions, urlOption } from '../gateway/gateway-options';
import { StreamsClient } from '../gateway/streams-client';

export type InstallOptions = ClusterOptions & GatewayOptions & JsonOption;

/** Both halves of an install: Kubernetes with the rights of the kubeconfig, and JetStream through the gateway. */
export interface InstallAccess {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly gateway: GatewayClient;
  readonly streams: StreamsClient;
  readonly signal: AbortSignal;
  api<T extends KubeObject>(resource: ResourceType<T>): ResourceClient<T>;
}

export function addInstallOptions(command: Command): Command {
  for (const option of [kubeconfigOption, contextOption, namespaceOption, urlOption, adminTokenOption, jsonOption])
    command.addOption(option());
  return command;
}

export async function withInstall<T>(
  options: InstallOptions,
  task: (install: InstallAccess) => Promise<T>,
): Promise<T> {
  const { namespace, adminToken } = options;
  const gateway = createGatewayClient(options.url, adminToken);
  if (!adminToken) throw new CliError('usage', "set KIMO_ADMIN_TOKEN or --admin-token to the organisers' token");
  const { client, server } = openCluster(options);
  const signal = createInterruptSignal();
  const streams = new StreamsClient(gateway, signal);
  try {
    return await task({ client, namespace, gateway, streams, signal, api: (kind) => client.api(kind, namespace) });
  } catch (error) {
    if (signal.aborted) throw new CliError('interrupted', 'interrupted');
    if (!(error instanceof KubeError)) throw error;
    const isRefused = error.status >= 400 && error.status < 500;
    throw new CliError(isRefused ? 'failed' : 'unavailable', `${server}: ${error.message}`);
  } finally {
    clearProgress();
    client.close();
  }
}

/** Lists the streams, and makes sure that the gateway serves the namespace that the command was given. */
export async function listStreams({ streams, namespace, gateway }: InstallAccess): Promise<StreamList> {
  const list = await streams.list();
  if (list.namespace === namespace) return list;
  throw new CliError(
    'usage',
    `the KIMO at ${gateway.url} keeps its challenges in ${list.namespace}, not in ${namespace}: pass -n ${list.namespace}`,
  );
}
