import type { ChallengeInstance } from '@kimo/crd';
import { isLiveInstance, isSpare, QUEUE_REASONS, queueOf } from '@kimo/domain';

/**
 * Whether a player's start waits for room that a check could be using. Checks hold no slot and no NodePort, so only a
 * ResourceQuota and the nodes count.
 */
export function isPlayerWaitingForRoom(instance: ChallengeInstance): boolean {
  const { phase, reason } = instance.status ?? {};
  const lacksNode = phase === 'Creating' && reason === 'Unschedulable' && isLiveInstance(instance);
  return (lacksNode || queueOf(instance) === QUEUE_REASONS.quota) && !isSpare(instance);
}
