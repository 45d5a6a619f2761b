import { earliest, type RequeueAt } from '@kimo/controller';
import { type ChallengeInstance, type ChallengeTemplate, currentCondition } from '@kimo/crd';
import {
  byQueueOrder,
  countsTowardCap,
  isAlwaysOn,
  isLiveInstance,
  isMadeByKimo,
  isOutdated,
  isPoolSpare,
  isShared,
  isSpare,
  isStartingUnblocked,
  readyRevision,
  templateUidOf,
} from '@kimo/domain';

/** A failed instance is replaced only after this long, so that a broken image is not retried in a hot loop. */
export const REPLACE_FAILED_AFTER_MS = 30_000;

/** One template and its instances. The template is undefined when it is gone or being deleted. */
export interface PoolState {
  readonly template: ChallengeTemplate | undefined;
  readonly instances: readonly ChallengeInstance[];
  readonly availability: 'open' | 'warming' | 'closed';
  readonly now: number;
}

/** What the players' needs across the cluster allow a pool to do. */
export interface PoolLimits {
  /** How many more spares may be starting, over all templates. */
  readonly refills: number;
  /** How many of one template's spares may be not yet Running, so that a broken template makes only a few. */
  readonly maxUnready: number;
  /** Whether a player is queued for a ResourceQuota or a NodePort that this template's spares would use. */
  readonly blocksPlayers: boolean;
  /** Whether a player's pod waits for room on a node that this template's spares may run on. */
  readonly competesForNodes: boolean;
  /** The names of the spares to delete in order to make room for waiting players. */
  readonly evicted: ReadonlySet<string>;
}

interface PoolPlan {
  readonly create: number;
  readonly remove: readonly ChallengeInstance[];
  readonly requeueAt?: RequeueAt;
}

const isRunning = ({ status }: ChallengeInstance): boolean => status?.phase === 'Running';
const isBeingDeleted = ({ metadata }: ChallengeInstance): boolean => metadata.deletionTimestamp !== undefined;
const replaceFailedAt = ({ status }: ChallengeInstance): RequeueAt =>
  status?.failure && Date.parse(status.failure.at) + REPLACE_FAILED_AFTER_MS;
const isDueForReplacement = (instance: ChallengeInstance, now: number): boolean =>
  (replaceFailedAt(instance) ?? Infinity) <= now;

function targetSize({ template, instances, availability }: PoolState): number {
  if (!template || !readyRevision(template) || availability === 'closed') return 0;
  const { pool, maxInstances } = template.spec;
  if (!maxInstances) return pool?.size ?? 0;
  // Queued players count too, so spares give up their slots to them.
  const players = instances.filter(
    (instance) => isLiveInstance(instance) && !isSpare(instance) && countsTowardCap(instance),
  ).length;
  return Math.max(0, Math.min(pool?.size ?? 0, maxInstances - players));
}

/** Running spares come first, and then older ones. */
export function byMostUsefulFirst(a: ChallengeInstance, b: ChallengeInstance): number {
  return Number(isRunning(b)) - Number(isRunning(a)) || byQueueOrder(a, b);
}

/**
 * Picks the least useful spares over all templates. Every pool computes the same set and deletes only its own part, so
 * no more than `count` are evicted in all.
 */
export function sparesToEvict(spares: readonly ChallengeInstance[], count: number): Set<string> {
  const chosen = count > 0 ? spares.filter(holdsClusterResources).sort(byMostUsefulFirst).slice(-count) : [];
  return new Set(chosen.map(({ metadata }) => metadata.name));
}

export function holdsClusterResources(spare: ChallengeInstance): boolean {
  return isLiveInstance(spare) && (spare.status?.phase ?? 'Pending') !== 'Pending';
}

export function planSpares(state: PoolState, limits: PoolLimits): PoolPlan {
  const { refills, maxUnready, blocksPlayers, competesForNodes, evicted } = limits;
  const { template, instances, now } = state;
  // The pool is left alone until an edit has been checked, because the edit may keep the revision.
  if (template && !currentCondition(template, 'Ready')) return { create: 0, remove: [] };
  const mustBeRemoved = (spare: ChallengeInstance): boolean =>
    isOutdated(spare, template) ||
    templateUidOf(spare) !== template?.metadata.uid ||
    spare.status?.phase === 'Unhealthy' ||
    isDueForReplacement(spare, now) ||
    evicted.has(spare.metadata.name) ||
    // A spare that is queued for quota may already hold a NodePort, and the other way round.
    (blocksPlayers && spare.status?.phase === 'Pending') ||
    // A spare that is still starting could get a pod into the room that is being made for the player.
    (competesForNodes && !isRunning(spare));
  const spares = instances.filter((instance) => isPoolSpare(instance) && !isBeingDeleted(instance));
  const kept = spares.filter((spare) => !mustBeRemoved(spare));
  const size = targetSize(state);
  const unready = kept.filter((spare) => !isRunning(spare));
  // Even with no refills left, each pool may have one spare starting, so that no pool starves.
  const allowedRefills = Math.max(refills, unready.some(isStartingUnblocked) ? 0 : 1);
  const missing = blocksPlayers || competesForNodes ? 0 : size - kept.length;
  return {
    create: Math.max(0, Math.min(missing, allowedRefills, maxUnready - unready.length)),
    remove: [...spares.filter(mustBeRemoved), ...(kept.length > size ? kept.sort(byMostUsefulFirst).slice(size) : [])],
    requeueAt: earliest(...unready.map(replaceFailedAt)),
  };
}

/**
 * Plans the one shared instance of an alwaysOn template. The lifecycle controller ends that instance with its round.
 */
export function planAlwaysOn({ template, instances, availability, now }: PoolState): PoolPlan {
  const shared = instances.filter(
    (instance) => isShared(instance) && !instance.spec.preview && !isBeingDeleted(instance),
  );
  if (!template) return { create: 0, remove: [] };
  if (!isAlwaysOn(template.spec)) {
    // An instance that started while the template was alwaysOn has no ttl, so nothing else would end it.
    const hasNoExpiry = (instance: ChallengeInstance): boolean =>
      isMadeByKimo(instance) && instance.status?.templateRevision !== undefined && instance.status.ttl === undefined;
    return { create: 0, remove: shared.filter(hasNoExpiry) };
  }
  const current = shared.filter((instance) => isLiveInstance(instance) || (replaceFailedAt(instance) ?? 0) > now);
  const shouldRun = availability === 'open' && readyRevision(template) !== undefined && !template.spec.paused;
  return {
    create: shouldRun && current.length === 0 ? 1 : 0,
    remove: shared.filter((instance) => isDueForReplacement(instance, now)),
    requeueAt: earliest(...current.map(replaceFailedAt)),
  };
}
