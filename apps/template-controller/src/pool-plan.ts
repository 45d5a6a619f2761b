import {
  byArrival,
  type ChallengeInstance,
  type ChallengeTemplate,
  currentCondition,
  isAlwaysOn,
  isLive,
  isMadeByKimo,
  isOutdated,
  isShared,
  isSpare,
  readyRevision,
  templateUidOf,
} from '@kimo/api';
import { earliest, type WakeAt } from '@kimo/controller';

/** Enough to keep the kubelets busy, and few enough that a player's start never queues behind many. */
export const REFILLS_AT_ONCE = 10;
/** A failed spare holds its place this long, so that a broken image is not retried in a hot loop. */
export const FAILED_PAUSE_MS = 30_000;

export interface Situation {
  readonly template: ChallengeTemplate | undefined;
  readonly instances: readonly ChallengeInstance[];
  readonly availability: 'open' | 'warming' | 'closed';
  /** Whether players are starting instances right now, of any template. */
  readonly playersStarting: boolean;
  /** Players who wait for a ResourceQuota or a NodePort, which spares of any template may hold. */
  readonly playersQueued: number;
  readonly now: number;
}

export interface Plan {
  readonly create: number;
  readonly remove: readonly ChallengeInstance[];
  readonly wakeAt?: WakeAt;
}

const isRunning = ({ status }: ChallengeInstance): boolean => status?.phase === 'Running';
const isLeaving = ({ metadata }: ChallengeInstance): boolean => metadata.deletionTimestamp !== undefined;
const retryAt = ({ status }: ChallengeInstance): WakeAt =>
  status?.failure && Date.parse(status.failure.at) + FAILED_PAUSE_MS;
const isRetryDue = (instance: ChallengeInstance, now: number): boolean => (retryAt(instance) ?? Infinity) <= now;

function targetSize({ template, instances, availability }: Situation): number {
  if (!template || !readyRevision(template) || availability === 'closed') return 0;
  const { pool, maxInstances } = template.spec;
  // Queued players count too, so spares give up their places to them.
  const players = instances.filter((instance) => isLive(instance) && !isSpare(instance)).length;
  return Math.max(0, Math.min(pool?.size ?? 0, maxInstances ? maxInstances - players : Infinity));
}

export function planSpares(situation: Situation): Plan {
  const { template, instances, playersStarting, playersQueued, now } = situation;
  // An edit that has not been judged yet may well change nothing.
  if (template && !currentCondition(template, 'Ready')) return { create: 0, remove: [] };
  const all = instances.filter(isSpare);
  const isSpoiled = (spare: ChallengeInstance): boolean =>
    isOutdated(spare, template) ||
    templateUidOf(spare) !== template?.metadata.uid ||
    spare.status?.phase === 'Unhealthy' ||
    isRetryDue(spare, now);
  const staying = all.filter((spare) => !isLeaving(spare));
  const sound = staying
    .filter((spare) => !isSpoiled(spare))
    .sort((a, b) => Number(isRunning(b)) - Number(isRunning(a)) || byArrival(a, b));
  const evictions = Math.max(0, playersQueued - (all.length - sound.length));
  const size = Math.max(0, Math.min(targetSize(situation), playersQueued > 0 ? sound.length - evictions : Infinity));
  const starting = sound.filter((spare) => !isRunning(spare)).length;
  return {
    create: Math.max(0, Math.min(size - sound.length, (playersStarting ? 1 : REFILLS_AT_ONCE) - starting)),
    remove: [...staying.filter(isSpoiled), ...sound.slice(size)],
    wakeAt: earliest(...sound.map(retryAt)),
  };
}

/** The one shared instance of an alwaysOn template. The lifecycle controller ends it with its round. */
export function planAlwaysOn({ template, instances, availability, now }: Situation): Plan {
  const shared = instances.filter((instance) => isShared(instance) && !instance.spec.preview && !isLeaving(instance));
  if (!template) return { create: 0, remove: [] };
  if (!isAlwaysOn(template.spec)) {
    // Nothing else would ever end one that started with no ttl.
    const isEndless = (instance: ChallengeInstance): boolean =>
      isMadeByKimo(instance) && instance.status?.templateRevision !== undefined && instance.status.ttl === undefined;
    return { create: 0, remove: shared.filter(isEndless) };
  }
  const standing = shared.filter((instance) => isLive(instance) || (retryAt(instance) ?? 0) > now);
  const wanted = availability === 'open' && readyRevision(template) !== undefined && !template.spec.paused;
  return {
    create: wanted && standing.length === 0 ? 1 : 0,
    remove: shared.filter((instance) => isRetryDue(instance, now)),
    wakeAt: earliest(...standing.map(retryAt)),
  };
}
