import type { Command } from 'commander';
import { type BuilderOption, builderOption } from '../build/find-builder';
import { CliError, EXIT_CODES } from '../command-line/cli-error';
import { displayPath } from '../command-line/display-path';
import { createInterruptSignal } from '../command-line/interrupt-signal';
import { type JsonOption, jsonOption } from '../command-line/options';
import { printJson, printMessage } from '../command-line/output';
import type { FinishedCheck } from '../check/wait-for-check';
import { runSolver } from './dev-check';
import { DevClusterProvider } from './dev-cluster-provider';
import { DevSession } from './dev-session';
import { findSingleChallengeFolder } from './import-single-challenge';
import { findParentChallenge } from './parent-challenge';
import { allowOption } from './parse-allow-option';
import { printAddresses } from './print-addresses';
import { WatchLoop } from './watch-loop';

interface Options extends JsonOption, BuilderOption {
  readonly once?: boolean;
  readonly allow?: string[];
}

async function runOnce(
  folder: string,
  clusters: DevClusterProvider,
  options: Options,
  signal: AbortSignal,
): Promise<void> {
  const session = new DevSession(folder, {
    builder: options.builder,
    cluster: () => clusters.open(),
    onImport: (challenge) => clusters.check(challenge),
  });
  const { template, applied, instance } = await session.run(signal);
  let check: FinishedCheck | undefined;
  if (instance.phase === 'Running' || instance.phase === 'Expiring') {
    if (!options.json) printAddresses(instance);
    const cluster = await clusters.open();
    check = await runSolver(cluster.admin, applied, signal);
    if (check && check.result !== 'Passed') process.exitCode = EXIT_CODES.failed;
    cluster.keepRunning();
  } else {
    await session.instance?.reportFailure(instance);
    process.exitCode = EXIT_CODES.failed;
  }
  if (options.json) printJson({ template, instance, check });
}

async function dev(root: string, options: Options): Promise<void> {
  const { once = false, allow = [] } = options;
  if (options.json && !once) throw new CliError('usage', '--json needs --once.');
  const folder = findSingleChallengeFolder(root);
  const parent = await findParentChallenge(folder);
  if (parent)
    printMessage(
      `Note: this folder is one container of the challenge in ${displayPath(parent)}, and runs here without that challenge's settings and flag. To run the whole challenge: kimo dev ${displayPath(parent)}`,
    );
  const signal = createInterruptSignal();
  const clusters = new DevClusterProvider(process.env, { command: 'dev', allow, detach: once, signal });
  try {
    await (once ? runOnce(folder, clusters, options, signal) : new WatchLoop(folder, clusters, options).run(signal));
  } catch (error) {
    throw signal.aborted ? new CliError('interrupted', 'Interrupted.') : error;
  } finally {
    await clusters.close();
  }
}

export function addDevCommand(program: Command): void {
  program
    .command('dev')
    .description('build a challenge and run it on the embedded cluster, and again whenever its files change')
    .argument('[folder]', "the challenge's folder", '.')
    .option('--once', 'return when it runs, and leave it running')
    .addOption(allowOption())
    .addOption(builderOption())
    .addOption(jsonOption())
    .action(dev);
}
