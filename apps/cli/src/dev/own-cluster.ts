import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning, packageRoot, spawnKilledOnExit, stopProcess, whyNoRealNodes } from '@kimo/cluster';
import type { Settings } from '@kimo/stack';
import { CliError } from '../command-line/cli-error';
import { clearProgress, printMessage, showProgress } from '../command-line/output';
import { poll } from '../poll';
import { connectToDevCluster, type DevCluster } from './dev-cluster';
import { allowOptionAdvice, DOCKER_EXCEPTIONS } from './security-exceptions';
import { isOwnClusterRunning, ownClusterPaths } from './own-cluster-paths';

export interface OwnClusterOptions {
  /** The command to name in advice. */
  readonly command: 'dev' | 'test';
  readonly allow: readonly string[];
  /** Whether the cluster may outlive this process. */
  readonly detach: boolean;
  /** Whether KIMO_EXPOSURE defaults to router. */
  readonly needsRouter?: boolean;
  readonly signal: AbortSignal;
}

// A first start may have to install Kubernetes.
const START_TIMEOUT_MS = 30 * 60_000;
const STOP_GRACE_MS = 60_000;

function launch({ allow, detach, needsRouter }: OwnClusterOptions): ChildProcess {
  const { home, env: envFile, log, pid } = ownClusterPaths();
  mkdirSync(home, { recursive: true, mode: 0o700 });
  for (const stale of [envFile, log]) rmSync(stale, { force: true });
  // The log holds the admin token.
  const output = openSync(log, 'a', 0o600);
  const args = [join(packageRoot(), 'dist/cli/main.mjs'), 'up'];
  const env = {
    ...(needsRouter && { KIMO_EXPOSURE: 'router' }),
    ...process.env,
    KIMO_ALLOWED_EXCEPTIONS: [...DOCKER_EXCEPTIONS, ...allow].join(','),
  };
  const child = detach
    ? spawn(process.execPath, args, { cwd: home, env, detached: true, stdio: ['ignore', output, output] })
    : spawnKilledOnExit(process.execPath, args, { cwd: home, env, logFile: log });
  closeSync(output);
  writeFileSync(pid, String(child.pid));
  return child;
}

async function waitUntilReady(isAlive: () => boolean | Promise<boolean>, signal: AbortSignal): Promise<void> {
  const { env, log } = ownClusterPaths();
  const lastLines = (): string[] => readFileSync(log, 'utf8').trimEnd().split('\n').slice(-15);
  async function state(): Promise<'ready' | 'starting' | 'ended'> {
    if (existsSync(env)) return 'ready';
    showProgress(lastLines().at(-1) || 'Starting');
    return (await isAlive()) ? 'starting' : 'ended';
  }
  const last = await poll(state, (now) => now !== 'starting', START_TIMEOUT_MS, signal).finally(clearProgress);
  if (last !== 'ready') throw new CliError('unavailable', ['The cluster did not start.', ...lastLines()].join('\n'));
}

/** Starts a cluster, or connects to the one that another `kimo dev` or `kimo test` started. */
export async function startOrJoinOwnCluster(options: OwnClusterOptions): Promise<DevCluster> {
  if (whyNoRealNodes())
    throw new CliError(
      'usage',
      'The embedded cluster needs Linux and root. Run this as root there, or use kimo deploy.',
      'not_embedded',
    );
  const { home, env, variables } = ownClusterPaths();
  const isReused = await isOwnClusterRunning();
  printMessage(isReused ? `Using the cluster that runs in ${home}` : `Starting a cluster in ${home}`);
  let child = isReused ? undefined : launch(options);
  const stop = async (): Promise<void> => child && stopProcess(child, STOP_GRACE_MS);
  try {
    await waitUntilReady(() => (child ? isRunning(child) : isOwnClusterRunning()), options.signal);
    const connection = await connectToDevCluster(JSON.parse(readFileSync(variables, 'utf8')) as Settings);
    const pid = Number(readFileSync(ownClusterPaths().pid, 'utf8'));
    printMessage(`For kubectl and kimo in another shell: . ${env}`);
    return {
      ...connection,
      exceptionAdvice: (exceptions) => allowOptionAdvice(exceptions, isReused ? pid : undefined, options.command),
      keepRunning() {
        child?.unref();
        child = undefined;
        printMessage(`The cluster keeps running. To stop it: kill ${pid}`);
      },
      close: () => connection.close().then(stop),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
