import { type KubeObject, sameJson } from '@kimo/api';
import type { Collection } from '@kimo/kube';

/** Writes only when something differs, so that a settled system makes no calls. */
export async function writeStatus<T extends KubeObject & { status?: unknown }>(
  collection: Collection<T>,
  object: T,
  status: T['status'],
): Promise<T> {
  return sameJson(object.status, status) ? object : collection.replaceStatus({ ...object, status });
}

export function namesIn(collection: { list(): readonly KubeObject[] }): string[] {
  return collection.list().map(({ metadata }) => metadata.name);
}
