import type { ChallengeInstance, InstanceMode, Phase } from '@kimo/crd';
import { ANNOTATIONS, LABELS } from './names';

/** Whether this is the hidden instance that a check's solver runs against. */
export function isCheckInstance({ spec }: Pick<ChallengeInstance, 'spec'>): boolean {
  return spec.checkRevision !== undefined;
}

/** Whether the instance waits in a pool for a player to claim it. */
export function isPoolSpare({ metadata, spec }: ChallengeInstance): boolean {
  return spec.team === undefined && metadata.labels?.[LABELS.spare] === 'true';
}

/**
 * Whether the instance is no player's, and so is hidden, has no events and counts toward no quota. A check's instance
 * is a spare that is in no pool and is never claimed.
 */
export function isSpare(instance: ChallengeInstance): boolean {
  return isPoolSpare(instance) || isCheckInstance(instance);
}

export function isShared(instance: ChallengeInstance): boolean {
  return instance.spec.team === undefined && !isSpare(instance);
}

export function isAdmissionRefused({ metadata }: ChallengeInstance): boolean {
  return metadata.annotations?.[ANNOTATIONS.refused] !== undefined;
}

/** Only an admitted instance has events, so an event proves admission without a look at the ledger. */
export function hasRecordedEvents({ status }: ChallengeInstance): boolean {
  return (status?.sequence ?? 0) > 0;
}

export function isBeingRemoved(phase: Phase | undefined): boolean {
  return phase === 'Expired' || phase === 'Terminating';
}

/** Failed is terminal too, but a failed instance is kept for a while so that its status can be read. */
export function isTerminal(phase: Phase | undefined): boolean {
  return isBeingRemoved(phase) || phase === 'Failed';
}

/** An instance never becomes live again, so `false` can be trusted even from a stale cache. */
export function isLiveInstance(instance: ChallengeInstance): boolean {
  return !instance.metadata.deletionTimestamp && !isAdmissionRefused(instance) && !isTerminal(instance.status?.phase);
}

/** Compares two players of one team. An instance that names no player belongs to the whole team. */
export function isSameOwner(mode: InstanceMode, holder: string | undefined, player: string | undefined): boolean {
  return mode !== 'perPlayer' || holder === undefined || holder === player;
}
