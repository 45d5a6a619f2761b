import type { KubeObject } from '@kimo/crd';

/** The label of a template or an instance that `kimo restore` has not finished. */
export const RESTORING_LABEL = 'kimo.io/restoring';
/** Services watch with this selector, so that they never act on an object whose status or Secret is still to come. */
export const NOT_RESTORING = `!${RESTORING_LABEL}`;

/** This ConfigMap exists from the start of a restore to its end. Its key `step` holds a RestoreStep. */
export const RESTORE_CONFIG_MAP = 'kimo-restore';
export type RestoreStep = 'streams' | 'objects' | 'release';

const ORIGINAL_UID_ANNOTATION = 'kimo.io/original-uid';

/**
 * The UID that the object had before it was first restored. Kubernetes gives a restored object a new UID, but event ids
 * and the names of revisions must stay.
 */
export function originalUidOf({ metadata: { name, uid, annotations } }: KubeObject): string {
  const [forName, original] = annotations?.[ORIGINAL_UID_ANNOTATION]?.split('/') ?? [];
  return forName === name && original ? original : uid;
}

/** The annotation includes the object's name, so that it means nothing on a copy with another name. */
export function originalUidAnnotation(object: KubeObject): Record<string, string> {
  return { [ORIGINAL_UID_ANNOTATION]: `${object.metadata.name}/${originalUidOf(object)}` };
}
