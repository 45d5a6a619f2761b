import { EXPIRY_WARNING_MS } from '@kimo/contracts';
import { type ChallengeInstance, type EventKind, type InstanceStatus, type Phase, withCondition } from '@kimo/crd';
import { isSameJson, toTimestamp } from '@kimo/primitives';
import { expiryOf, ownExpiryOf } from './lifetime';
import { hasRecordedEvents, isAdmissionRefused, isBeingRemoved, isSpare, isTerminal } from './instance-state';
import type { Reason } from './reasons';

/** What a controller has observed. Everything else in the status follows from these, the spec and the clock. */
export type ObservedStatus = Omit<
  InstanceStatus,
  'phase' | 'reason' | 'message' | 'endpoint' | 'startedAt' | 'expiresAt' | 'extendCount' | 'resetCount' | 'sequence'
>;

const EVENT_KIND_BY_PHASE: Readonly<Record<Phase, EventKind>> = {
  Pending: 'pending',
  Creating: 'creating',
  Running: 'running',
  Unhealthy: 'unhealthy',
  Expiring: 'expiring',
  Expired: 'expired',
  Terminating: 'deleted',
  Failed: 'failed',
};

// An extendCount or resetCount that was raised by hand must not flood the status with events.
const MAX_EVENTS_PER_COUNTER = 100;
// Only the startTimeout ends an instance that has never been Running, so resets must not restart that timeout for ever.
const MAX_TIMEOUT_RESTARTS = 3;

/** Whether the pods have become ready, and the instance has neither been reset nor ended since. */
export function hasStarted(phase: Phase | undefined): boolean {
  return phase === 'Running' || phase === 'Unhealthy' || phase === 'Expiring';
}

function decidePhase(
  instance: ChallengeInstance,
  status: InstanceStatus,
  expiry: number,
  now: number,
  hasEvents: boolean,
): Phase {
  const { deletionTimestamp } = instance.metadata;
  // An instance that was deleted before its expiry is Terminating, however late a controller sees the deletion.
  // The deletionTimestamp is rounded down to the second.
  const decidedAt = deletionTimestamp ? Math.min(now, Date.parse(deletionTimestamp) + 999) : now;
  // The stored closesAt may be out of date, so only the lifecycle controller, which checks the sets, ends a round.
  if (status.cutShort || decidedAt >= ownExpiryOf(instance.spec, status)) return 'Expired';
  if (deletionTimestamp) return 'Terminating';
  if (status.failure) return 'Failed';
  const state = status.workload?.state ?? 'Pending';
  // Platforms must get a `running` event before `expiring`, even when the ttl is shorter than the warning.
  const wasReportedStarted = hasStarted(instance.status?.phase) && hasEvents;
  return hasStarted(state) && wasReportedStarted && now >= expiry - EXPIRY_WARNING_MS ? 'Expiring' : state;
}

function reasonForPhase(
  phase: Phase,
  { cutShort, failure, workload }: InstanceStatus,
): { reason?: string; message?: string } {
  switch (phase) {
    case 'Expired':
      return cutShort ?? { reason: 'TtlElapsed' satisfies Reason, message: 'Its time is up.' };
    case 'Terminating':
      return { reason: 'Deleted' satisfies Reason, message: 'It was stopped.' };
    case 'Failed':
      return failure ?? {};
    default:
      return workload ?? {};
  }
}

/** Merges the observations into the status, and works out the fields that follow from the spec and the clock. */
function deriveStatus(
  instance: ChallengeInstance,
  observed: ObservedStatus,
  now: number,
  hasEvents: boolean,
): InstanceStatus {
  const { spec, status: before = {} } = instance;
  const status: InstanceStatus = { ...before, ...observed, extendCount: spec.extendCount, resetCount: spec.resetCount };
  if ((spec.resetCount ?? 0) > (before.resetCount ?? 0) && status.workload && status.workload.state !== 'Pending') {
    const keepsTimeout = !status.startedAt && (spec.resetCount ?? 0) > MAX_TIMEOUT_RESTARTS;
    status.workload = {
      state: 'Creating',
      since: keepsTimeout ? status.workload.since : toTimestamp(now),
      reason: 'Reset' satisfies Reason,
      message: 'Its pods are being replaced.',
    };
    status.lastRestart = status.asleep = status.asleepSince = status.wakingSince = undefined;
  }
  if (!isSpare(instance))
    status.startedAt ??= spec.claimedAt ?? (status.workload?.state === 'Running' ? toTimestamp(now) : undefined);
  const expiry = expiryOf(spec, status);
  const phase = decidePhase(instance, status, expiry, now, hasEvents);
  const { reason, message } = reasonForPhase(phase, status);
  const [first] = status.endpoints ?? [];
  const endpoint = first && (first.protocol === 'http' ? first.url : `${first.host}:${first.port}`);
  return {
    ...status,
    phase,
    reason,
    message,
    endpoint,
    expiresAt: Number.isFinite(expiry) ? toTimestamp(expiry) : undefined,
  };
}

function eventsBetween(instance: ChallengeInstance, after: InstanceStatus): EventKind[] {
  const { status: before = {} } = instance;
  if (isSpare(instance) || isAdmissionRefused(instance) || !after.phase) return [];
  // No controller has found a reason to wait yet, and most instances go straight on to Creating.
  if (after.phase === 'Pending' && !after.workload) return [];
  const increaseOf = (count: 'extendCount' | 'resetCount'): number =>
    Math.min(MAX_EVENTS_PER_COUNTER, Math.max(0, (after[count] ?? 0) - (before[count] ?? 0)));
  const prolonged = before.expiresAt !== undefined && (after.expiresAt ?? '') > before.expiresAt;
  const requests = [
    ...Array<EventKind>(Math.max(increaseOf('extendCount'), prolonged ? 1 : 0)).fill('extended'),
    ...Array<EventKind>(increaseOf('resetCount')).fill('reset'),
  ];
  const change = EVENT_KIND_BY_PHASE[after.phase];
  if (!hasRecordedEvents(instance)) return isTerminal(after.phase) ? [...requests, change] : [change, ...requests];
  // A platform that has stored the address learns from a repeated `running` that the instance has moved.
  const hasMoved = after.phase === 'Running' && !isSameJson(after.endpoints, before.endpoints);
  return after.phase === before.phase && !hasMoved ? requests : [...requests, change];
}

/**
 * The first event of a claimed spare is `running`, even if the instance was reset or ended before this status write.
 */
function withClaimEvent(instance: ChallengeInstance): ChallengeInstance {
  const { claimedAt } = instance.spec;
  const { status } = instance;
  if (!claimedAt || status?.phase !== 'Running' || hasRecordedEvents(instance) || isAdmissionRefused(instance))
    return instance;
  const { templateRef, ttlOverride, notAfter } = instance.spec;
  const expiry = expiryOf({ templateRef, ttlOverride, notAfter }, { ...status, startedAt: claimedAt });
  const lifetime = { startedAt: claimedAt, expiresAt: Number.isFinite(expiry) ? toTimestamp(expiry) : undefined };
  const event = { ...lifetime, time: claimedAt, phase: status.phase, kind: 'running', sequence: 1 } as const;
  return { ...instance, status: { ...status, ...lifetime, sequence: 1, events: [event] } };
}

/**
 * The one place where a phase is decided. Each event is recorded in the status that causes it, so a single
 * version-checked write stores both or neither.
 */
export function nextStatus(stored: ChallengeInstance, observed: ObservedStatus, now: number): InstanceStatus {
  if (stored.status && isBeingRemoved(stored.status.phase)) return stored.status;
  const instance = withClaimEvent(stored);
  const status = deriveStatus(instance, observed, now, hasRecordedEvents(stored));
  const { phase = 'Pending', reason, message, startedAt, expiresAt, sequence = 0 } = status;
  const snapshot = { time: toTimestamp(now), phase, reason, message, startedAt, expiresAt };
  const events = eventsBetween(instance, status).map((kind, at) => ({
    ...snapshot,
    kind,
    sequence: sequence + at + 1,
  }));
  const ready = {
    type: 'Ready',
    isTrue: !isTerminal(phase) && status.workload?.state === 'Running',
    reason: reason ?? phase,
    message,
  };
  return {
    ...status,
    ...(events.length > 0 && { sequence: sequence + events.length, events: [...(status.events ?? []), ...events] }),
    conditions: withCondition(status.conditions, ready, instance.metadata.generation, now),
  };
}

/** The instance as the next status write will leave it. */
export function withNextStatus(
  instance: ChallengeInstance,
  now: number,
): ChallengeInstance & { status: InstanceStatus } {
  return { ...instance, status: nextStatus(instance, {}, now) };
}
