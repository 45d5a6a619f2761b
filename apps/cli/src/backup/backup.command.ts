import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import type { TemplateView } from '@kimo/contracts';
import type { KubeObject } from '@kimo/crd';
import { RESTORE_CONFIG_MAP } from '@kimo/domain';
import { compareResourceVersions, CONFIG_MAPS, INSTANCES } from '@kimo/kube';
import { toTimestamp } from '@kimo/primitives';
import type { Command } from 'commander';
import { CliError } from '../command-line/cli-error';
import { printJson, printResult, showProgress } from '../command-line/output';
import { isCanaryName } from '../doctor/canaries';
import { eventLogOf } from '../gateway/streams-client';
import { type BackupRecord, writeBackup } from './backup-file';
import { BACKUP_KINDS, isTemplate } from './backup-kinds';
import { type BackupSummary, formatSummary, summarize } from './backup-summary';
import { addInstallOptions, type InstallAccess, type InstallOptions, listStreams, withInstall } from './open-install';
import { selectObjects } from './select-objects';

export function addBackupCommand(program: Command): void {
  const command = program
    .command('backup')
    .description('Save the challenges, instances, flags and events of a running KIMO. The file holds secrets.')
    .argument('<file>', 'the file to write, which only you can read');
  addInstallOptions(command).action(async (file: string, options: InstallOptions) => {
    const summary = await withInstall(options, (install) => backUp(install, file));
    if (options.json) printJson({ file, ...summary });
    else printResult(`Saved ${formatSummary(summary)} to ${file}. It holds flags and other secrets: keep it private.`);
  });
}

async function backUp(install: InstallAccess, file: string): Promise<BackupSummary> {
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing && !existing.isFile())
    throw new CliError('usage', `${file} is not a regular file: name a file to write`);
  if (await install.api(CONFIG_MAPS).get(RESTORE_CONFIG_MAP))
    throw new CliError('failed', 'a restore of this install has not finished: run kimo restore again first');

  // An event leaves an instance's status only once it is in the log. Reading Kubernetes first therefore misses none.
  const takenAt = toTimestamp(Date.now());
  const objects = selectObjects(await listObjects(install), Date.now());
  const streams = await listStreams(install);
  await assertSameInstall(install, objects);
  if (existing?.size && !objects.some(isTemplate))
    throw new CliError(
      'failed',
      `this install has no template, so ${file} was not replaced. Did you mean kimo restore?`,
    );

  const { lastSequence, messages } = eventLogOf(streams);
  let events = 0;
  async function* records(): AsyncGenerator<BackupRecord> {
    for (const object of objects) yield { object };
    for (const stream of streams.items) {
      for await (const message of install.streams.read(stream)) {
        if (stream.role === 'events' && ++events % 1_000 === 0) showProgress(`Saving event ${events} of ${messages}`);
        yield { stream: stream.name, message };
      }
    }
  }
  const eventLog = { lastSequence, deliveredUpTo: streams.deliveredUpTo };
  await writeBackup(file, { id: randomUUID(), takenAt, eventLog }, records());
  return summarize(takenAt, objects, events);
}

/** Lists every object of the backup's kinds, owners first, and oldest first within a kind. */
async function listObjects({ api, signal }: InstallAccess): Promise<KubeObject[]> {
  // Instances are read before the rest, so that each one's template, revision and Secret exist when those are read.
  const instances = await api(INSTANCES).list({}, signal);
  const all: KubeObject[][] = [];
  for (const resource of BACKUP_KINDS) {
    const { apiVersion, kind } = resource;
    const listed: KubeObject[] = kind === INSTANCES.kind ? instances : await api(resource).list({}, signal);
    listed.sort((a, b) => compareResourceVersions(a.metadata.resourceVersion, b.metadata.resourceVersion));
    all.push(listed.map((object) => ({ ...object, apiVersion, kind })));
  }
  return all.flat();
}

/** With the kubeconfig of another cluster, the file would look like a good backup and hold none of the instances. */
async function assertSameInstall({ gateway, signal }: InstallAccess, objects: readonly KubeObject[]): Promise<void> {
  const { items } = await gateway.request<{ items: TemplateView[] }>('GET', '/admin/templates', { signal });
  const inCluster = new Set(objects.filter(isTemplate).map(({ metadata }) => metadata.name));
  const served = items.filter(({ name }) => !isCanaryName(name));
  if (served.length > 0 && !served.some(({ name }) => inCluster.has(name)))
    throw new CliError(
      'usage',
      `the kubeconfig's cluster has none of the templates of ${gateway.url}: check KUBECONFIG`,
    );
}
