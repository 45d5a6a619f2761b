import type { DeliveryCursor } from '@kimo/bus';
import { type HealthIssue, healthIssue, type InstanceEvent, type UndeliveredEvent } from '@kimo/contracts';
import { toTimestamp } from '@kimo/primitives';

// One or two failures are a platform's restart, or a lost connection.
const FAILURES_TO_REPORT = 3;
const SLOW_MS = 60_000;

export interface OldestWaitingEvent {
  readonly event: InstanceEvent;
  /** The delivery cursor of the event's instance. */
  readonly cursor: DeliveryCursor;
  /** How many events wait, including this event. */
  readonly waiting: number;
}

/** The oldest event that waits is the next of its instance, so its cursor says why delivery does not get on. */
export function findDeliveryIssues(
  { event, cursor: { done, failures = 0, failure }, waiting }: OldestWaitingEvent,
  retentionMs: number,
  now: number,
): HealthIssue[] {
  if (done >= event.data.sequence) return [];
  const time = Date.parse(event.time);
  const backlog = `Events that wait: ${waiting}. They are retried, and the oldest is kept until ${toTimestamp(time + retentionMs)}.`;
  if (failure && failures >= FAILURES_TO_REPORT)
    return [
      healthIssue(
        'delivery_failing',
        failure.since,
        failure.cause,
        `The last attempt to deliver ${event.id} failed: ${failure.error}. ${backlog}`,
      ),
    ];
  return now - time >= SLOW_MS
    ? [healthIssue('delivery_slow', time, 'events reach the platform over a minute late', backlog)]
    : [];
}

export function findSetAsideIssues(oldestFirst: readonly UndeliveredEvent[]): HealthIssue[] {
  const [oldest, newest] = [oldestFirst[0], oldestFirst.at(-1)];
  if (!oldest || !newest) return [];
  const detail = `The last was set aside at ${newest.setAsideAt}: ${newest.error}. See /api/v1/admin/undelivered.`;
  return [
    healthIssue('events_set_aside', Date.parse(oldest.setAsideAt), 'the platform kept refusing some events', detail),
  ];
}
