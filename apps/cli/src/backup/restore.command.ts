import type { StreamList } from '@kimo/contracts';
import { RESTORE_CONFIG_MAP, type RestoreStep } from '@kimo/domain';
import { CONFIG_MAPS, type ConfigMap } from '@kimo/kube';
import type { Command } from 'commander';
import { CliError } from '../command-line/cli-error';
import { printJson, printMessage, printResult, showProgress } from '../command-line/output';
import { isRefusal } from '../gateway/gateway-client';
import { eventLogOf } from '../gateway/streams-client';
import { type BackupContents, inspectBackup } from './backup-contents';
import { type BackupSummary, formatSummary, summarize } from './backup-summary';
import { addInstallOptions, type InstallAccess, type InstallOptions, listStreams, withInstall } from './open-install';
import { assertNoEvents, assertNoResources, assertObjectsFit, assertStreamsExist } from './restore-checks';
import { releaseObjects, restoreObjects } from './restore-objects';
import { restoreStreams } from './restore-streams';

interface RestoreOptions extends InstallOptions {
  readonly keepNats?: boolean;
}

export function addRestoreCommand(program: Command): void {
  const command = program
    .command('restore')
    .description('Bring a backup back on an empty install. If it is interrupted, run it again.')
    .argument('<file>', 'a file that kimo backup wrote')
    .option('--keep-nats', 'restore only what was in Kubernetes, because NATS has survived with its data');
  addInstallOptions(command).action(async (file: string, options: RestoreOptions) => {
    const summary = await withInstall(options, (install) => restore(install, file, options));
    if (options.json) printJson(summary);
    else printResult(`Restored ${formatSummary(summary)} from ${summary.takenAt}. The instances are starting.`);
  });
}

async function restore(install: InstallAccess, file: string, { keepNats }: RestoreOptions): Promise<BackupSummary> {
  showProgress(`Checking ${file}`);
  const backup = await inspectBackup(file, install.signal);
  const streams = await listStreams(install);
  const configMaps = install.api(CONFIG_MAPS);
  const earlier = await configMaps.get(RESTORE_CONFIG_MAP);
  const progress = await begin(install, backup, streams, { earlier, keepNats });
  try {
    await runSteps(install, backup, streams, progress);
  } catch (error) {
    if (isRefusal(error, 'forbidden')) {
      if (!earlier) await configMaps.delete(progress);
      const { url } = install.gateway;
      throw new CliError(
        'usage',
        `${url} is not the gateway of the kubeconfig's cluster: check KIMO_URL and KUBECONFIG`,
      );
    }
    printMessage('The restore has not finished. Run the same command again.');
    throw error;
  }
  const events = keepNats ? 0 : (backup.streams.get(eventLogOf(streams).name)?.messages ?? 0);
  return summarize(backup.header.takenAt, backup.objects, events);
}

/** Checks that the restore can be done, and returns the ConfigMap that records its next step. */
async function begin(
  install: InstallAccess,
  backup: BackupContents,
  streams: StreamList,
  { earlier, keepNats }: { earlier?: ConfigMap; keepNats?: boolean },
): Promise<ConfigMap> {
  const configMaps = install.api(CONFIG_MAPS);
  const { id, takenAt } = backup.header;
  if (earlier && earlier.data?.step !== 'streams') {
    if (earlier.data?.backup === id) return earlier;
    throw new CliError(
      'failed',
      `the restore of another backup, from ${earlier.data?.takenAt}, has not finished: run kimo restore with that file`,
    );
  }
  if (earlier && keepNats)
    throw new CliError('failed', 'an unfinished restore has written to NATS: run it again without --keep-nats');
  await assertNoResources(install);
  if (!keepNats) {
    assertStreamsExist(backup, streams);
    if (!earlier) await assertNoEvents(install, streams);
  }
  await assertObjectsFit(install, backup);
  const data = { backup: id, takenAt, step: (keepNats ? 'objects' : 'streams') satisfies RestoreStep };
  return earlier
    ? configMaps.patch(earlier, { data })
    : configMaps.create({ metadata: { name: RESTORE_CONFIG_MAP }, data });
}

async function runSteps(
  install: InstallAccess,
  backup: BackupContents,
  streams: StreamList,
  start: ConfigMap,
): Promise<void> {
  const configMaps = install.api(CONFIG_MAPS);
  const steps: readonly (readonly [RestoreStep, () => Promise<void>])[] = [
    ['streams', () => restoreStreams(install, backup, streams)],
    ['objects', () => restoreObjects(install, backup)],
    ['release', () => releaseObjects(install)],
  ];
  let progress = start;
  for (const [step, run] of steps.slice(steps.findIndex(([step]) => step === start.data?.step))) {
    progress = await configMaps.patch(progress, { data: { step } });
    await run();
  }
  await configMaps.delete(progress);
}
