import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { run } from '@kimo/cluster';
import { errorMessage } from '@kimo/primitives';
import type { ClusterOptions } from '../cluster/cluster-options';
import { CliError } from '../command-line/cli-error';
import { SYSTEM_NAMESPACE } from './cluster-facts';

/** Runs kubectl, for the two things that it alone has: kustomize and port forwarding. */
export class Kubectl {
  private readonly env: NodeJS.ProcessEnv;
  private readonly flags: readonly string[];

  constructor({ kubeconfig, context }: Omit<ClusterOptions, 'namespace'>) {
    this.env = { ...process.env, KUBECONFIG: kubeconfig };
    this.flags = context ? [`--context=${context}`] : [];
  }

  async assertInstalled(): Promise<void> {
    await this.run('version', '--client').catch((error: unknown) => {
      throw new CliError(
        'usage',
        `cannot run kubectl, which an install needs (${errorMessage(error)}): put it on the PATH`,
      );
    });
  }

  async apply(overlayDir: string): Promise<void> {
    await this.run('apply', '--kustomize', overlayDir);
  }

  /** Gives `use` a URL on loopback that leads to the gateway, which works before DNS and certificates are set up. */
  async withGatewayUrl(use: (url: string) => Promise<void>): Promise<void> {
    const args = ['port-forward', `--namespace=${SYSTEM_NAMESPACE}`, '--address=127.0.0.1', 'service/gateway', ':http'];
    const child = spawn('kubectl', [...this.flags, ...args], { env: this.env, stdio: ['ignore', 'pipe', 'inherit'] });
    try {
      const address = await new Promise<string>((resolve, reject) => {
        createInterface(child.stdout).on('line', (line) => {
          const forwarded = /^Forwarding from (\S+)/.exec(line)?.[1];
          if (forwarded) resolve(forwarded);
        });
        child.on('close', () => reject(new CliError('failed', 'KIMO is installed, but kubectl port-forward failed')));
      });
      await use(`http://${address}`);
    } finally {
      child.kill();
    }
  }

  private run(...args: string[]): Promise<string> {
    return run(['kubectl', ...this.flags, ...args], { env: this.env });
  }
}
