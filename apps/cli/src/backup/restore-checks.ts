// The reasons to refuse a restore. None of these checks changes anything.
import type { InstanceEvent, StreamList } from '@kimo/contracts';
import type { KubeObject } from '@kimo/crd';
import { collectionPath, type ConfigMap, INSTANCES, isKubeError, SETS, TEMPLATES } from '@kimo/kube';
import { isSameJson } from '@kimo/primitives';
import { CliError } from '../command-line/cli-error';
import { isCanaryName } from '../doctor/canaries';
import { eventLogOf } from '../gateway/streams-client';
import type { BackupContents } from './backup-contents';
import { BACKUP_KINDS, describeObject, forEachInOrder } from './backup-kinds';
import type { InstallAccess } from './open-install';
import { draftOf } from './restored-object';

const MAX_NAMED = 3;

export async function assertNoResources({ api, signal }: InstallAccess): Promise<void> {
  const lists = await Promise.all([TEMPLATES, SETS, INSTANCES].map((kind) => api<KubeObject>(kind).list({}, signal)));
  const found = lists.flat().map(describeObject);
  if (found.length === 0) return;
  const more = found.length > MAX_NAMED ? ` and ${found.length - MAX_NAMED} more` : '';
  throw new CliError(
    'failed',
    `this install is not empty: it has ${found.slice(0, MAX_NAMED).join(', ')}${more}. ` +
      'Restore onto a new install; on this machine, npm start -- --no-examples makes one',
  );
}

/** The events of `kimo doctor` do not count, because it is the first thing that is run on a new install. */
export async function assertNoEvents({ streams }: InstallAccess, list: StreamList): Promise<void> {
  for await (const { text = '' } of streams.read(eventLogOf(list))) {
    const { subject } = JSON.parse(text) as InstanceEvent;
    if (!isCanaryName(subject))
      throw new CliError(
        'failed',
        `this install is not empty: its event log has events of ${subject}. ` +
          'Restore onto a new install, or pass --keep-nats if NATS has survived with its data',
      );
  }
}

export function assertStreamsExist({ streams }: BackupContents, { items }: StreamList): void {
  const missing = [...streams.keys()].filter((stream) => !items.some(({ name }) => name === stream));
  if (missing.length > 0)
    throw new CliError(
      'failed',
      `this install has no stream ${missing.join(' or ')}, which the backup needs: ` +
        'give it the settings of the old install, and the same release or a later one',
    );
}

/** Has the API server try every object, and reject the fields that it would otherwise drop because it does not know them. */
export async function assertObjectsFit(install: InstallAccess, { objects }: BackupContents): Promise<void> {
  const { client, namespace, signal } = install;
  const unknown = objects.find((object) => !BACKUP_KINDS.some(({ kind }) => kind === object.kind));
  if (unknown) throw new CliError('usage', `the backup is from a newer KIMO: it holds the ${describeObject(unknown)}`);
  await forEachInOrder(objects, signal, async (object, resource) => {
    const [path, query] = [collectionPath(resource, namespace), { dryRun: 'All', fieldValidation: 'Strict' }];
    try {
      await client.json({ method: 'POST', path, query, body: draftOf(object, new Map()), signal });
    } catch (error) {
      if (isKubeError(error, 409))
        return assertSameContent(object, await install.api(resource).get(object.metadata.name));
      if (!isKubeError(error, 400, 422)) throw error;
      throw new CliError(
        'failed',
        `the cluster refuses the ${describeObject(object)}, so the backup may be from a newer KIMO: ${error.message}`,
      );
    }
  });
}

function assertSameContent(saved: ConfigMap, existing: ConfigMap | undefined): void {
  const contentOf = (object?: ConfigMap): unknown => [object?.data, object?.binaryData];
  if (existing && !isSameJson(contentOf(saved), contentOf(existing)))
    throw new CliError(
      'failed',
      `this install has a ${describeObject(saved)} that differs from the backup's: delete it, and restore again`,
    );
}
