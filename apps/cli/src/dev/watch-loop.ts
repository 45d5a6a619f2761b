import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { InstanceView } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import { isTerminal } from '@kimo/domain';
import { errorMessage } from '@kimo/primitives';
import type { BuilderOption } from '../build/find-builder';
import { CliError } from '../command-line/cli-error';
import { printMessage, printResult } from '../command-line/output';
import { isRefusal } from '../gateway/gateway-client';
import { followLogs } from '../instances/follow-logs';
import { ChangeWatcher } from './change-watcher';
import { runSolver } from './dev-check';
import type { DevCluster } from './dev-cluster';
import type { DevClusterProvider } from './dev-cluster-provider';
import { DevSession } from './dev-session';
import { printAddresses } from './print-addresses';

const POLL_MS = 1_000;
/** An author works for longer than a template's ttl, so the instance is extended. Ctrl-C stops the instance. */
const WATCHED_TTL = '24h';

/** Runs a challenge, follows its logs, and runs it again whenever its files change. */
export class WatchLoop {
  private readonly watcher: ChangeWatcher;
  private readonly session: DevSession;
  private cluster?: DevCluster;
  private followed?: { readonly name: string; readonly stop: AbortController };

  constructor(folder: string, clusters: DevClusterProvider, { builder }: BuilderOption) {
    this.watcher = new ChangeWatcher(folder);
    this.session = new DevSession(folder, {
      builder,
      cluster: async () => (this.cluster = await clusters.open()),
      onImport: (challenge) => {
        this.watcher.add(challenge.builds.flatMap(({ context, dockerfile }) => [context, dockerfile]));
        return clusters.check(challenge);
      },
      onStart: (instance) => this.follow(instance),
    });
  }

  async run(interrupted: AbortSignal): Promise<void> {
    try {
      await this.watcher.ready();
      while (!interrupted.aborted) {
        const signal = AbortSignal.any([interrupted, this.watcher.nextChange()]);
        await this.runUntil(signal);
        if (!signal.aborted) {
          printMessage('Waiting for a change. Ctrl-C stops.');
          await once(signal, 'abort');
        }
        if (!interrupted.aborted) printMessage('\nFiles have changed.');
      }
    } finally {
      this.followed?.stop.abort();
      await this.watcher.close();
      // The cluster may be gone already, and the instance with it.
      await this.session.instance?.stop().catch(() => undefined);
    }
  }

  private async runUntil(signal: AbortSignal): Promise<void> {
    try {
      const { applied, instance } = await this.session.run(signal);
      const solving = isTerminal(instance.phase) ? undefined : this.solve(applied, signal);
      await Promise.all([this.monitor(instance, signal), solving]);
    } catch (error) {
      if (signal.aborted) return;
      if (!canEditFix(error)) throw error;
      printMessage(`kimo: ${errorMessage(error)}`);
    }
  }

  /** The instance goes on running whatever becomes of its solver. */
  private async solve(applied: ChallengeTemplate, signal: AbortSignal): Promise<void> {
    try {
      if (this.cluster) await runSolver(this.cluster.admin, applied, signal);
    } catch (error) {
      if (!signal.aborted) printMessage(`kimo: ${errorMessage(error)}`);
    }
  }

  /** Reports each change of the instance's health, until the instance ends. */
  private async monitor(instance: InstanceView, signal: AbortSignal): Promise<void> {
    const admin = this.cluster?.admin;
    const { name } = instance;
    if (!isTerminal(instance.phase) && instance.expiresAt) await admin?.extendInstance(name, WATCHED_TTL);
    for (let before: InstanceView | undefined; admin;) {
      if (instance.phase === 'Running' && before?.phase !== 'Running') printAddresses(instance);
      const isBroken = instance.phase === 'Unhealthy' || isTerminal(instance.phase);
      if (isBroken && instance.reason !== before?.reason) await this.session.instance?.reportFailure(instance);
      if (isTerminal(instance.phase)) return;
      await delay(POLL_MS, undefined, { signal });
      before = instance;
      instance = await admin.getInstance(name, { signal });
    }
  }

  private follow({ name }: InstanceView): void {
    if (!this.cluster || this.followed?.name === name) return;
    this.followed?.stop.abort();
    const stop = new AbortController();
    this.followed = { name, stop };
    const onLine = (container: string, line: string): void =>
      printResult(`${container} | ${line.replaceAll('\t', '  ')}`);
    followLogs(this.cluster.admin, name, { signal: stop.signal }, onLine).catch((error: unknown) => {
      if (!stop.signal.aborted && !isRefusal(error, 'not_found'))
        printMessage(`The logs can no longer be followed: ${errorMessage(error)}`);
    });
  }
}

/** No edit brings back a cluster, installs a builder or corrects the shell's settings. */
function canEditFix(error: unknown): boolean {
  if (!(error instanceof CliError)) return true;
  return (
    error.code !== 'unavailable' &&
    !['no_builder', 'not_embedded', 'exception_not_allowed'].includes(error.reason ?? '')
  );
}
