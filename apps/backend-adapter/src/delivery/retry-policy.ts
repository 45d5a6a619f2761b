import { Declined, Unavailable } from '@kimo/backend';
import type { DeliveryCursor } from '@kimo/bus';
import { backoffMs, errorMessage } from '@kimo/primitives';
import { failureCauseOf } from './failure-cause';

const RETRY_BACKOFF = { firstMs: 500, maxMs: 15_000 };
const MAX_OUT_OF_ORDER_DELAY_MS = 5_000;
// An event waits in memory only behind this many others, so that a long backlog cannot use up the memory.
const MAX_EVENTS_AHEAD = 16;
// This is about how long a fast platform takes for one event.
const TYPICAL_DELIVERY_MS = 25;
const STALLED_DELAY_MS = 1_000;
const MAX_ERROR_LENGTH = 300;
/** The attempts are spread over several seconds, so that a brief fault at the platform sets no event aside. */
export const DECLINES_TO_SET_ASIDE = 5;

export type RetryDecision =
  | { readonly action: 'set aside' }
  | { readonly action: 'retry'; readonly delayMs: number; readonly cursor: DeliveryCursor };

/** Decides what happens to an event after an attempt to deliver it has failed. */
export function decideRetry(cursor: DeliveryCursor, error: unknown, now: number): RetryDecision {
  const declined = error instanceof Declined ? (cursor.declined ?? 0) + 1 : 0;
  if (declined >= DECLINES_TO_SET_ASIDE) return { action: 'set aside' };
  const failures = (cursor.failures ?? 0) + 1;
  const retryAfterMs = error instanceof Unavailable ? (error.details.retryAfterSeconds ?? 0) * 1_000 : 0;
  const delayMs = Math.min(RETRY_BACKOFF.maxMs, Math.max(retryAfterMs, backoffMs(failures, RETRY_BACKOFF)));
  const failure = {
    since: cursor.failure?.since ?? now,
    cause: failureCauseOf(error),
    error: errorMessage(error).slice(0, MAX_ERROR_LENGTH),
  };
  return {
    action: 'retry',
    delayMs,
    cursor: { done: cursor.done, declined, failures, retryAt: now + delayMs, failure },
  };
}

/** Whether an out-of-order event will be next so soon that it should wait here instead of going back to NATS. */
export function shouldWaitInProcess(
  { done, retryAt = 0 }: DeliveryCursor,
  previousSequence: number,
  now: number,
): boolean {
  return retryAt <= now && previousSequence - done <= MAX_EVENTS_AHEAD;
}

/** How long NATS should hold back an event that arrived before the previous event was done. */
export function outOfOrderDelayMs(
  { done, retryAt = 0 }: DeliveryCursor,
  previousSequence: number,
  now: number,
): number {
  if (retryAt > now) return Math.min(MAX_OUT_OF_ORDER_DELAY_MS, retryAt - now);
  const eventsAhead = previousSequence - done;
  return eventsAhead > MAX_EVENTS_AHEAD
    ? Math.min(MAX_OUT_OF_ORDER_DELAY_MS, eventsAhead * TYPICAL_DELIVERY_MS)
    : STALLED_DELAY_MS;
}
