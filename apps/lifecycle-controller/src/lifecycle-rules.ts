import { EXPIRY_WARNING_MS } from '@kimo/contracts';
import { earliest, type RequeueAt } from '@kimo/controller';
import type { ChallengeInstance } from '@kimo/crd';
import {
  CLOCK_SKEW_MS,
  FAILED_RETENTION_MS,
  hasRecordedEvents,
  isBeingRemoved,
  isLiveInstance,
  isMadeByKimo,
  isPoolSpare,
  ownExpiryOf,
  type Reason,
  templateUidOf,
  withNextStatus,
} from '@kimo/domain';

export const EARLY_END_MESSAGES = {
  TemplateDeleted: 'The challenge was removed.',
  RoundClosed: 'The round has closed.',
} as const satisfies Partial<Record<Reason, string>>;
export type EarlyEndReason = keyof typeof EARLY_END_MESSAGES;

/** Whether a round is open now, or so soon that another machine may think so. */
export function isOpenWithinClockSkew(isOpenAt: (time: number) => boolean, now: number): boolean {
  return isOpenAt(now) || isOpenAt(now + CLOCK_SKEW_MS);
}

type LifecycleStep = { readonly do: 'writeStatus' | 'delete' } | { readonly do: 'wait'; readonly until: RequeueAt };

/** Why an instance must end before its expiry, if it must. `templateUid` is undefined when the template is gone. */
export function earlyEndReason(
  instance: ChallengeInstance,
  templateUid: string | undefined,
  isOpen: boolean,
): EarlyEndReason | undefined {
  if (!isLiveInstance(instance) || !hasRecordedEvents(instance)) return undefined;
  const startedFromUid = templateUidOf(instance);
  if (startedFromUid !== undefined && startedFromUid !== templateUid) return 'TemplateDeleted';
  // An instance that was applied with kubectl before its round opens stays Pending until then.
  const waitsForRound = !isMadeByKimo(instance) && instance.status?.templateRevision === undefined;
  return isOpen || waitsForRound || instance.spec.preview ? undefined : 'RoundClosed';
}

/** An expiry is written to the status first, and a later reconcile deletes the instance, so no event is lost. */
export function nextLifecycleStep(instance: ChallengeInstance, now: number): LifecycleStep {
  const { metadata, status: stored } = instance;
  if (metadata.deletionTimestamp || isPoolSpare(instance)) return { do: 'wait', until: undefined };
  if (isBeingRemoved(stored?.phase)) return { do: 'delete' };
  const { status } = withNextStatus(instance, now);
  const { phase, expiresAt, failure } = status;
  if (phase !== stored?.phase && (phase === 'Expiring' || phase === 'Expired')) return { do: 'writeStatus' };
  const deleteFailedAt = failure && Date.parse(failure.at) + FAILED_RETENTION_MS;
  if (deleteFailedAt && now >= deleteFailedAt) return { do: 'delete' };
  const expiry = expiresAt ? Date.parse(expiresAt) : Infinity;
  // A failed instance can outlast its round, and then still has an expiry of its own.
  const ownExpiry = ownExpiryOf(instance.spec, status);
  const warnAt = expiry - EXPIRY_WARNING_MS;
  return { do: 'wait', until: earliest(deleteFailedAt, ...[warnAt, expiry, ownExpiry].filter((time) => now < time)) };
}
