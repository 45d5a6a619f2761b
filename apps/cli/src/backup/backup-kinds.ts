import type { ChallengeInstance, ChallengeTemplate, KubeObject } from '@kimo/crd';
import { EVENT_IDS_CONFIG_MAP } from '@kimo/domain';
import { CONFIG_MAPS, INSTANCES, type ResourceType, REVISIONS, SECRETS, SETS, TEMPLATES } from '@kimo/kube';
import PQueue from 'p-queue';

/** The kinds in a backup. Each comes after the kinds that can own it. */
export const BACKUP_KINDS: readonly ResourceType<KubeObject>[] = [
  SETS,
  TEMPLATES,
  REVISIONS,
  INSTANCES,
  SECRETS,
  CONFIG_MAPS,
];

export const isTemplate = (object: KubeObject): object is ChallengeTemplate => object.kind === TEMPLATES.kind;
export const isInstance = (object: KubeObject): object is ChallengeInstance => object.kind === INSTANCES.kind;
export const isSecretOrConfigMap = ({ kind }: KubeObject): boolean =>
  kind === SECRETS.kind || kind === CONFIG_MAPS.kind;

export function describeObject({ kind, metadata }: KubeObject): string {
  return `${kind} ${metadata.name}`;
}

/** A restore writes this ConfigMap along with the event log, and does not copy it as it does the other objects. */
export function isEventIdsConfigMap({ kind, metadata }: KubeObject): boolean {
  return kind === CONFIG_MAPS.kind && metadata.name === EVENT_IDS_CONFIG_MAP;
}

/** Runs a task for each object, several at a time, and finishes each kind before it starts the next. */
export async function forEachInOrder(
  objects: readonly KubeObject[],
  signal: AbortSignal,
  task: (object: KubeObject, resource: ResourceType<KubeObject>) => Promise<unknown>,
): Promise<void> {
  for (const resource of BACKUP_KINDS) {
    // The template controller keeps the revisions that were created last, so their order must stay.
    const queue = new PQueue({ concurrency: resource === REVISIONS ? 1 : 8 });
    const ofKind = objects.filter((object) => object.kind === resource.kind && !isEventIdsConfigMap(object));
    const tasks = ofKind.map((object) => () => {
      signal.throwIfAborted();
      return task(object, resource);
    });
    await queue.addAll(tasks).finally(() => {
      queue.clear();
      return queue.onIdle();
    });
  }
}
