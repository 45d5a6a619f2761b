import type { KubeObject } from '@kimo/crd';
import { EVENT_IDS_CONFIG_MAP, isAdmissionRefused, isSpare, withNextStatus } from '@kimo/domain';
import { CONFIG_MAPS, REVISIONS, SECRETS } from '@kimo/kube';
import { isObject } from 'class-validator';
import { DOCTOR_LABEL } from '../doctor/canaries';
import { describeObject, isInstance, isSecretOrConfigMap } from './backup-kinds';

/** The adapter's own ConfigMaps: the bindings of CTFd's challenges, and the offsets of event ids. */
const ADAPTER_CONFIG_MAPS = ['kimo-chall-manager', EVENT_IDS_CONFIG_MAP];

const KIND_BY_REFERENCE_FIELD = new Map([
  ['flagSecretRef', SECRETS.kind],
  ['secretKeyRef', SECRETS.kind],
  ['imagePullSecrets', SECRETS.kind],
  ['configMapKeyRef', CONFIG_MAPS.kind],
]);

/** The Secrets and ConfigMaps that a value names at any depth, in the form of `describeObject`. */
function referencesIn(value: unknown, field = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => referencesIn(item, field));
  if (!isObject<Record<string, unknown>>(value)) return [];
  const kind = KIND_BY_REFERENCE_FIELD.get(field);
  if (kind) return [`${kind} ${String(value.name)}`];
  return Object.entries(value).flatMap(([name, child]) => referencesIn(child, name));
}

/** Whether a set, template or instance is the event's own. KIMO makes spares and the instances of checks again. */
export function belongsToEvent(object: KubeObject): boolean {
  if (object.metadata.labels?.[DOCTOR_LABEL] !== undefined) return false;
  // An instance that has ended is kept, because its last event may not be in the event log yet.
  if (isInstance(object)) return !isSpare(object) && !isAdmissionRefused(object);
  return !object.metadata.deletionTimestamp;
}

/** Picks what a backup holds: the event's resources, and what they own or name. Owners must come before what they own. */
export function selectObjects(all: readonly KubeObject[], now: number): KubeObject[] {
  const named = new Set(ADAPTER_CONFIG_MAPS.map((name) => `${CONFIG_MAPS.kind} ${name}`));
  const selected = new Map<string, KubeObject>();
  for (const object of all) {
    const isOwned = object.metadata.ownerReferences?.some(({ uid }) => selected.has(uid));
    if (isSecretOrConfigMap(object)) {
      if (isOwned || named.has(describeObject(object))) selected.set(object.metadata.uid, object);
    } else if (object.kind === REVISIONS.kind ? isOwned : belongsToEvent(object)) {
      // A deletion or a claim that no controller has seen yet is put in the status, which a restore can write.
      selected.set(object.metadata.uid, isInstance(object) ? withNextStatus(object, now) : object);
      for (const reference of referencesIn(object)) named.add(reference);
    }
  }
  return [...selected.values()];
}
