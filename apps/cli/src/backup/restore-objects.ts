import type { KubeObject } from '@kimo/crd';
import { originalUidAnnotation, RESTORING_LABEL } from '@kimo/domain';
import { INSTANCES, isKubeError, isStaleWriteError, type ResourceClient, TEMPLATES } from '@kimo/kube';
import { showProgress } from '../command-line/output';
import type { BackupContents } from './backup-contents';
import { forEachInOrder, isInstance, isTemplate } from './backup-kinds';
import type { InstallAccess } from './open-install';
import { draftOf, type Restored, restoredInstanceStatus, restoredTemplateStatus } from './restored-object';

/** Creates the objects, with templates and instances hidden from the services. Safe to repeat until they are released. */
export async function restoreObjects(
  { api, signal }: InstallAccess,
  { header, objects }: BackupContents,
): Promise<void> {
  const restored = new Map<string, KubeObject>();
  const takenAt = Date.parse(header.takenAt);
  await forEachInOrder(objects, signal, async (object, resource) => {
    const stored = await createOrAdopt(api(resource), object, restored);
    restored.set(object.metadata.uid, stored);
    const { metadata } = stored;
    if (isTemplate(object))
      await api(TEMPLATES).replaceStatus({ ...object, metadata, status: restoredTemplateStatus(object) });
    if (isInstance(object)) {
      const status = restoredInstanceStatus(object, restored, { takenAt, now: Date.now() });
      await api(INSTANCES).replaceStatus({ ...object, metadata, status });
    }
    showProgress(`Restoring object ${restored.size} of ${objects.length}`);
  });
}

/** An object exists already if an earlier attempt created it, or if it is a Secret or ConfigMap with the same content. */
async function createOrAdopt(
  api: ResourceClient<KubeObject>,
  object: KubeObject,
  restored: Restored,
): Promise<KubeObject> {
  const draft = draftOf(object, restored);
  try {
    return await api.create(draft);
  } catch (error) {
    const existing = isKubeError(error, 409) && (await api.get(draft.metadata.name));
    if (!existing) throw error;
    return patchMetadata(api, existing, { annotations: originalUidAnnotation(object) });
  }
}

/** Instances go first, so that no player or pool can start a second instance in the place of one that is still hidden. */
export async function releaseObjects({ api, signal }: InstallAccess): Promise<void> {
  for (const resource of [INSTANCES, TEMPLATES]) {
    const client = api<KubeObject>(resource);
    const hidden = await client.list({ labelSelector: RESTORING_LABEL }, signal);
    await forEachInOrder(hidden, signal, (object) =>
      patchMetadata(client, object, { labels: { [RESTORING_LABEL]: null } }),
    );
  }
}

/** A controller may write the object's status at any moment, and the patch is then made again. */
async function patchMetadata(
  api: ResourceClient<KubeObject>,
  object: KubeObject,
  metadata: { labels?: Record<string, null>; annotations?: Record<string, string> },
): Promise<KubeObject> {
  try {
    return await api.patch(object, { metadata });
  } catch (error) {
    if (!isStaleWriteError(error)) throw error;
    const latest = await api.get(object.metadata.name);
    return latest ? patchMetadata(api, latest, metadata) : object;
  }
}
