import { delimiter } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { KubeClient } from '@kimo/kube';
import { errorMessage } from '@kimo/primitives';
import { CliError } from '../command-line/cli-error';
import type { ClusterOptions } from './cluster-options';

/** Never falls back on ~/.kube/config, so that a command cannot change a cluster that the user did not name. */
export function openCluster({ kubeconfig, context }: ClusterOptions): { client: KubeClient; server: string } {
  const [first, ...more] = kubeconfig?.split(delimiter).filter(Boolean) ?? [];
  if (!first)
    throw new CliError(
      'usage',
      'name the cluster with KUBECONFIG or --kubeconfig, such as --kubeconfig ~/.kube/config',
    );
  try {
    const config = new KubeConfig();
    config.loadFromFile(first);
    for (const file of more) {
      const other = new KubeConfig();
      other.loadFromFile(file);
      config.mergeConfig(other, Boolean(config.getCurrentContext()));
    }
    if (context && !config.getContextObject(context)) throw new Error(`it has no context named ${context}`);
    if (context) config.setCurrentContext(context);
    return {
      client: new KubeClient(config, { userAgent: 'kimo-cli' }),
      server: config.getCurrentCluster()?.server ?? '',
    };
  } catch (error) {
    // A YAML error goes on to quote the file, which holds credentials.
    throw new CliError('usage', `cannot use the kubeconfig ${kubeconfig}: ${errorMessage(error).split('\n')[0]}`);
  }
}
