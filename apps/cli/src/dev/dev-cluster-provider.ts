import type { Settings } from '@kimo/stack';
import { CliError } from '../command-line/cli-error';
import type { ImportedChallenge } from '../import/challenge';
import { connectToDevCluster, type DevCluster } from './dev-cluster';
import { allowOptionAdvice, exceptionsBeyondDocker, restartClusterAdvice } from './security-exceptions';
import { startOrJoinOwnCluster, type OwnClusterOptions } from './own-cluster';
import { isOwnClusterRunning } from './own-cluster-paths';

/** Provides the cluster of a sourced .kimo/env, or else a cluster that the command starts when it is first needed. */
export class DevClusterProvider {
  private cluster?: Promise<DevCluster>;
  private needsRouter = false;
  private readonly isSourced: boolean;

  constructor(
    private readonly variables: Settings,
    private readonly options: OwnClusterOptions,
  ) {
    this.isSourced = Boolean(variables.KIMO_NODE_DIR || variables.KIMO_URL);
  }

  /** Throws before the build if the cluster cannot be reached, or would not allow the challenge's exceptions. */
  async check({ exceptions, template }: ImportedChallenge): Promise<void> {
    if (this.isSourced) return void (await this.open());
    // kimo test leaves both fields out.
    this.needsRouter ||= this.options.command === 'dev' && Boolean(template.spec.idleTimeout ?? template.spec.capture);
    const isAllowed = exceptionsBeyondDocker(exceptions).every((name) => this.options.allow.includes(name));
    if (!isAllowed && !(await isOwnClusterRunning()))
      throw new CliError(
        'failed',
        allowOptionAdvice(exceptions, undefined, this.options.command),
        'exception_not_allowed',
      );
  }

  open(): Promise<DevCluster> {
    return (this.cluster ??= this.isSourced
      ? this.connectToSourced()
      : startOrJoinOwnCluster({ ...this.options, needsRouter: this.needsRouter }));
  }

  async close(): Promise<void> {
    // Whoever opened the cluster has been given its error.
    await (await this.cluster?.catch(() => undefined))?.close();
  }

  private async connectToSourced(): Promise<DevCluster> {
    const connection = await connectToDevCluster(this.variables);
    return { ...connection, exceptionAdvice: restartClusterAdvice, keepRunning: () => undefined };
  }
}
