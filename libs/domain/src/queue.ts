import type { ChallengeInstance, ChallengeTemplate } from '@kimo/crd';
import { ANNOTATIONS } from './names';
import { isCheckInstance, isLiveInstance, isSpare } from './instance-state';
import type { Reason } from './reasons';

/** The reasons for Pending that mean "waiting for room". */
export const QUEUE_REASONS = {
  capacity: 'AtCapacity',
  quota: 'ResourceQuota',
  port: 'NoFreePort',
} as const satisfies Record<string, Reason>;

export function requestedAt({ metadata }: ChallengeInstance): number {
  return Date.parse(metadata.annotations?.[ANNOTATIONS.requestedAt] ?? '') || Date.parse(metadata.creationTimestamp);
}

/** An instance that has run is in a queue only when it waits to get its room back after a reset. */
const isQueuedAgain = (instance: ChallengeInstance): boolean =>
  instance.status?.startedAt !== undefined && queueOf(instance) !== undefined;

const isQueuedPreview = (instance: ChallengeInstance): boolean =>
  instance.spec.preview === true && instance.status?.startedAt === undefined;

/** First come, first served, except that resets come first, then previews, then players, and spares last. */
export function byQueueOrder(a: ChallengeInstance, b: ChallengeInstance): number {
  return (
    Number(isSpare(a)) - Number(isSpare(b)) ||
    Number(isQueuedAgain(b)) - Number(isQueuedAgain(a)) ||
    Number(isQueuedPreview(b)) - Number(isQueuedPreview(a)) ||
    requestedAt(a) - requestedAt(b) ||
    (a.metadata.name < b.metadata.name ? -1 : Number(a.metadata.name > b.metadata.name))
  );
}

/** Each template has its own queue for slots. The queues for quota and NodePorts are named by their reason alone. */
export function slotQueueName(template: string): string {
  return `${QUEUE_REASONS.capacity}/${template}`;
}

/** The queue that an instance stands in, if any. */
export function queueOf(instance: ChallengeInstance): string | undefined {
  if (instance.status?.phase !== 'Pending' || !isLiveInstance(instance)) return undefined;
  const { reason } = instance.status;
  if (reason === QUEUE_REASONS.capacity) return slotQueueName(instance.spec.templateRef);
  return reason === QUEUE_REASONS.quota || reason === QUEUE_REASONS.port ? reason : undefined;
}

/** The instance at the head of the queue has position 1. */
export function queuePositionOf(queue: readonly ChallengeInstance[], instance: ChallengeInstance): number {
  return 1 + queue.filter((other) => byQueueOrder(other, instance) < 0).length;
}

/** An entry of a template's status.slots. The UID keeps a reused name from inheriting a slot. */
export function slotOf({ metadata }: ChallengeInstance): string {
  return `${metadata.name}/${metadata.uid.slice(0, 8)}`;
}

/** Previews and the instances of checks run above a template's maxInstances, so that they take no player's place. */
export function countsTowardCap(instance: ChallengeInstance): boolean {
  return !instance.spec.preview && !isCheckInstance(instance);
}

export function holdsSlot(template: ChallengeTemplate | undefined, instance: ChallengeInstance): boolean {
  return template?.status?.slots?.includes(slotOf(instance)) ?? false;
}

/** The condition of an instance in a terminal phase that has no pods left, so that its slot can be freed. */
export const RELEASED_CONDITION = 'Released';

export function hasReleasedSlot({ status }: ChallengeInstance): boolean {
  return status?.conditions?.some(({ type }) => type === RELEASED_CONDITION) ?? false;
}

/** Whether the instance is starting and waits for nothing, which means that it keeps Kubernetes busy. */
export function isStartingUnblocked(instance: ChallengeInstance): boolean {
  const { phase = 'Pending', reason } = instance.status ?? {};
  return (phase === 'Pending' || phase === 'Creating') && reason === undefined && isLiveInstance(instance);
}
