import { backoffMs } from '@kimo/api';
import { Declined, Unavailable } from '@kimo/backend';
import type { Cursor } from '@kimo/bus';

const RETRY = { firstMs: 500, maxMs: 15_000 };
const WAITING = { firstMs: 250, maxMs: 5_000 };
/** Spread over several seconds, so that one bad moment at the platform sets nothing aside. */
export const DECLINES_TO_SET_ASIDE = 5;

export type AfterFailure =
  { readonly do: 'set aside' } | { readonly do: 'retry'; readonly delayMs: number; readonly cursor: Cursor };

export function afterFailure(cursor: Cursor, error: unknown, now: number): AfterFailure {
  const declined = error instanceof Declined ? (cursor.declined ?? 0) + 1 : 0;
  if (declined >= DECLINES_TO_SET_ASIDE) return { do: 'set aside' };
  const failures = (cursor.failures ?? 0) + 1;
  const askedMs = error instanceof Unavailable ? (error.details.retryAfterSeconds ?? 0) * 1_000 : 0;
  const delayMs = Math.min(RETRY.maxMs, Math.max(askedMs, backoffMs(failures, RETRY)));
  return { do: 'retry', delayMs, cursor: { done: cursor.done, declined, failures, retryAt: now + delayMs } };
}

export function isBackingOff({ retryAt = 0 }: Cursor, now: number): boolean {
  return retryAt > now;
}

/** When an event that is not next should ask again: as its predecessor is retried, so that it can follow at once. */
export function successorDelayMs({ retryAt = 0 }: Cursor, attempt: number, now: number): number {
  return retryAt > now ? Math.min(WAITING.maxMs, retryAt - now) : backoffMs(attempt, WAITING);
}
