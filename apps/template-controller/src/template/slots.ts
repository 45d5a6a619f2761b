import type { ChallengeInstance } from '@kimo/crd';
import { byQueueOrder, countsTowardCap, hasReleasedSlot, isLiveInstance, QUEUE_REASONS, slotOf } from '@kimo/domain';

const hasWorkload = (instance: ChallengeInstance): boolean =>
  instance.status?.templateRevision !== undefined && !hasReleasedSlot(instance);

/** An instance that waits for something other than room, such as a missing team, could not use a slot. */
function wantsSlot(instance: ChallengeInstance): boolean {
  const reason = instance.status?.reason;
  return isLiveInstance(instance) && (reason === undefined || Object.values<string>(QUEUE_REASONS).includes(reason));
}

/**
 * The template's next `status.slots`. The caller has already removed deleted instances from `held`. A holder that is
 * merely absent from `instances` keeps its slot, because the cache may be behind.
 */
export function assignSlots(cap: number, held: readonly string[], instances: readonly ChallengeInstance[]): string[] {
  const slots = new Set(held);
  for (const instance of instances) {
    if (hasReleasedSlot(instance) || !countsTowardCap(instance)) slots.delete(slotOf(instance));
    // An instance that started before the template had a cap takes a slot, even above the cap.
    else if (hasWorkload(instance)) slots.add(slotOf(instance));
  }
  const waiting = instances
    .filter((instance) => countsTowardCap(instance) && wantsSlot(instance) && !slots.has(slotOf(instance)))
    .sort(byQueueOrder);
  return [...slots, ...waiting.slice(0, Math.max(0, cap - slots.size)).map(slotOf)];
}
