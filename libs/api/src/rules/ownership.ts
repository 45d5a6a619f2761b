import { ANNOTATIONS, LABELS } from '../names';
import type { ChallengeInstance, Phase } from '../resources/instance';
import type { InstanceMode } from '../resources/template';

export function isSpare({ metadata, spec }: ChallengeInstance): boolean {
  return spec.team === undefined && metadata.labels?.[LABELS.spare] === 'true';
}

export function isShared(instance: ChallengeInstance): boolean {
  return instance.spec.team === undefined && !isSpare(instance);
}

export function isRefused({ metadata }: ChallengeInstance): boolean {
  return metadata.annotations?.[ANNOTATIONS.refused] !== undefined;
}

/** Only an admitted instance has events, so from the first one on no ledger need be asked. */
export function isAnnounced({ status }: ChallengeInstance): boolean {
  return (status?.sequence ?? 0) > 0;
}

export function hasEnded(phase: Phase | undefined): boolean {
  return phase === 'Expired' || phase === 'Terminating';
}

export function isOver(phase: Phase | undefined): boolean {
  return hasEnded(phase) || phase === 'Failed';
}

/** Once false it stays false, so even a stale copy that says so can be trusted. */
export function isLive(instance: ChallengeInstance): boolean {
  return !instance.metadata.deletionTimestamp && !isRefused(instance) && !isOver(instance.status?.phase);
}

/** Among teammates. An instance that names no player belongs to all of them. */
export function isSameOwner(mode: InstanceMode, holder: string | undefined, player: string | undefined): boolean {
  return mode !== 'perPlayer' || holder === undefined || holder === player;
}
