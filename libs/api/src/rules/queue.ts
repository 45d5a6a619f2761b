import { ANNOTATIONS } from '../names';
import type { ChallengeInstance } from '../resources/instance';
import type { ChallengeTemplate } from '../resources/template';
import { isLive, isSpare } from './ownership';

/** The reasons for Pending that mean "waiting for room". */
export const WAITS = { capacity: 'AtCapacity', quota: 'ResourceQuota', port: 'NoFreePort' } as const;

export function requestedAt({ metadata }: ChallengeInstance): number {
  return Date.parse(metadata.annotations?.[ANNOTATIONS.requestedAt] ?? '') || Date.parse(metadata.creationTimestamp);
}

/** First come, first served, with every player ahead of every spare. */
export function byArrival(a: ChallengeInstance, b: ChallengeInstance): number {
  return (
    Number(isSpare(a)) - Number(isSpare(b)) ||
    requestedAt(a) - requestedAt(b) ||
    (a.metadata.name < b.metadata.name ? -1 : Number(a.metadata.name > b.metadata.name))
  );
}

export function capacityLine(template: string): string {
  return `${WAITS.capacity}/${template}`;
}

/** The queue that an instance stands in, if any. */
export function lineOf(instance: ChallengeInstance): string | undefined {
  if (instance.status?.phase !== 'Pending' || !isLive(instance)) return undefined;
  const { reason } = instance.status;
  if (reason === WAITS.capacity) return capacityLine(instance.spec.templateRef);
  return reason === WAITS.quota || reason === WAITS.port ? reason : undefined;
}

/** 1 for the next to be served. */
export function positionIn(line: readonly ChallengeInstance[], instance: ChallengeInstance): number {
  return 1 + line.filter((other) => byArrival(other, instance) < 0).length;
}

/** An entry of a template's status.slots. The UID keeps a reused name from inheriting a place. */
export function slotOf({ metadata }: ChallengeInstance): string {
  return `${metadata.name}/${metadata.uid.slice(0, 8)}`;
}

export function holdsSlot(template: ChallengeTemplate | undefined, instance: ChallengeInstance): boolean {
  return template?.status?.slots?.includes(slotOf(instance)) ?? false;
}

/** The condition of an instance that is over and has no pods left, so that its place is free. */
export const RELEASED = 'Released';

export function isReleased({ status }: ChallengeInstance): boolean {
  return status?.conditions?.some(({ type }) => type === RELEASED) ?? false;
}

/** On its way to Running with nothing in its way, and so keeping Kubernetes busy. */
export function isStarting(instance: ChallengeInstance): boolean {
  const { phase = 'Pending', reason } = instance.status ?? {};
  return (phase === 'Pending' || phase === 'Creating') && reason === undefined && isLive(instance);
}
