import type { ChallengeInstance, InstanceSpec, InstanceStatus } from '@kimo/crd';
import { durationMs, toTimestamp } from '@kimo/primitives';
import { isSpare } from './instance-state';

/** How long a failed instance is kept, so that its reason and logs can be read. */
export const FAILED_RETENTION_MS = 30 * 60_000;
const DEFAULT_MAX_LIFETIME_IN_TTLS = 4;
// Each extension sends an event. After this many, an extension must add at least a quarter of the ttl.
const MAX_SMALL_EXTENSIONS = 100;

function lifetimeOf(
  spec: InstanceSpec,
  status: InstanceStatus,
): { start: number; ttl: number; limit: number } | undefined {
  const ttlText = spec.ttlOverride ?? status.ttl;
  if (!status.startedAt || !ttlText) return undefined;
  const [start, ttl] = [Date.parse(status.startedAt), durationMs(ttlText)];
  return {
    start,
    ttl,
    limit:
      start + Math.max(ttl, status.maxLifetime ? durationMs(status.maxLifetime) : DEFAULT_MAX_LIFETIME_IN_TTLS * ttl),
  };
}

const notAfterOf = ({ notAfter }: InstanceSpec): number => (notAfter ? Date.parse(notAfter) : Infinity);

/** An instance without a ttl is always on, or has not started. Its round gives it no expiry. */
function roundEndOf(spec: InstanceSpec, status: InstanceStatus): number {
  return status.closesAt && lifetimeOf(spec, status) ? Date.parse(status.closesAt) : Infinity;
}

/** The instance with this closing time of its template in its status. Previews and spares outlast a round. */
export function withClosingTime(instance: ChallengeInstance, time: number | undefined): ChallengeInstance {
  const isExempt = instance.spec.preview || isSpare(instance);
  const closesAt = time === undefined || isExempt ? undefined : toTimestamp(time);
  return closesAt === instance.status?.closesAt ? instance : { ...instance, status: { ...instance.status, closesAt } };
}

/** When an instance expires if its round stays open, or Infinity if it has no expiry yet. */
export function ownExpiryOf(spec: InstanceSpec, status: InstanceStatus): number {
  const lifetime = lifetimeOf(spec, status);
  if (spec.extendedUntil) return Math.min(Date.parse(spec.extendedUntil), notAfterOf(spec));
  if (!lifetime) return notAfterOf(spec);
  const renewed = Math.max(lifetime.start, spec.extendedAt ? Date.parse(spec.extendedAt) : 0);
  return Math.min(renewed + lifetime.ttl, lifetime.limit, notAfterOf(spec));
}

/** When an instance expires: the earliest of all its limits, or Infinity if it has no expiry yet. */
export function expiryOf(spec: InstanceSpec, status: InstanceStatus): number {
  return Math.min(ownExpiryOf(spec, status), roundEndOf(spec, status));
}

export interface LifetimeLimit {
  readonly kind: 'roundEnd' | 'notAfter' | 'maxLifetime';
  readonly at: number;
}

export type ExtensionPlan =
  | { readonly do: 'refuse'; readonly limit: LifetimeLimit }
  | { readonly do: 'nothing'; readonly because: 'notStarted' | 'alwaysOn' | 'noGain' }
  | { readonly do: 'write'; readonly spec: { extendedAt: string; extendedUntil: string | null; extendCount: number } };

function earliestLimit(spec: InstanceSpec, status: InstanceStatus, maxLifetime: number): LifetimeLimit {
  const limits: LifetimeLimit[] = [
    { kind: 'roundEnd', at: roundEndOf(spec, status) },
    { kind: 'notAfter', at: notAfterOf(spec) },
    { kind: 'maxLifetime', at: maxLifetime },
  ];
  return limits.reduce((earliest, limit) => (limit.at < earliest.at ? limit : earliest));
}

function minimumGainOf({ extendCount = 0 }: InstanceSpec, ttl: number): number {
  return extendCount >= MAX_SMALL_EXTENSIONS ? ttl / 4 : 0;
}

/**
 * With `unlimited`, which is for admins, the given ttl may pass maxLifetime or bring the expiry forward. The round's end
 * and notAfter can move, so they limit the expiry and not what is written.
 */
export function planExtension(
  spec: InstanceSpec,
  status: InstanceStatus,
  { ttl, unlimited }: { ttl?: string; unlimited: boolean },
  now: number,
): ExtensionPlan {
  const write = (until?: number): ExtensionPlan => ({
    do: 'write',
    spec: {
      extendedAt: toTimestamp(now),
      extendedUntil: until ? toTimestamp(until) : null,
      extendCount: (spec.extendCount ?? 0) + 1,
    },
  });
  const current = expiryOf(spec, status);
  if (ttl && unlimited) {
    const [wanted, limit] = [now + durationMs(ttl), earliestLimit(spec, status, Infinity)];
    return Math.min(current, wanted) >= limit.at ? { do: 'refuse', limit } : write(wanted);
  }
  const lifetime = lifetimeOf(spec, status);
  if (!lifetime) return { do: 'nothing', because: status.startedAt ? 'alwaysOn' : 'notStarted' };
  const limit = earliestLimit(spec, status, lifetime.limit);
  if (current >= limit.at) return { do: 'refuse', limit };
  const wanted = Math.min(now + (ttl ? durationMs(ttl) : lifetime.ttl), lifetime.limit);
  const minimumGain = wanted < limit.at ? minimumGainOf(spec, lifetime.ttl) : 0;
  return wanted <= current + minimumGain ? { do: 'nothing', because: 'noGain' } : write(ttl ? wanted : undefined);
}

/** From when a player's extension would add time, or undefined if none ever will. */
export function extendableFrom(spec: InstanceSpec, status: InstanceStatus): number | undefined {
  const lifetime = lifetimeOf(spec, status);
  if (!lifetime) return undefined;
  const [current, limit] = [expiryOf(spec, status), earliestLimit(spec, status, lifetime.limit).at];
  return current < limit ? Math.min(current + minimumGainOf(spec, lifetime.ttl), limit) - lifetime.ttl : undefined;
}
