import { Refusal } from '@kimo/contracts';
import { formatDuration } from '@kimo/primitives';
import type { UpdateChallengeDto } from './chall-manager.dto';

/** Ties a CTFd challenge to a template. The field names are those of Chall-Manager's API. */
export interface Binding {
  /** The challenge's id in CTFd. */
  readonly id: string;
  /** The name of the ChallengeTemplate. */
  readonly scenario: string;
  /** How long an instance lives, such as `600s`. */
  readonly timeout?: string;
  /** The time at which every instance ends. */
  readonly until?: string;
}

/** A field in the mask takes the given value, and is cleared if the update has no value for it. */
export function applyBindingUpdate(binding: Binding, update: UpdateChallengeDto): Binding {
  const mask = update.updateMask?.split(',').map((field) => field.trim()) ?? [];
  const pick = (field: 'timeout' | 'until'): string | undefined => (mask.includes(field) ? update : binding)[field];
  // Older plugins send a new scenario without naming it in the mask.
  const scenario = update.scenario ?? binding.scenario;
  return { id: binding.id, scenario, timeout: pick('timeout'), until: pick('until') };
}

export function timeoutAsTtl({ timeout }: Binding): string | undefined {
  const ms = Math.round(Number.parseFloat(timeout ?? '0') * 1_000);
  return ms > 0 ? formatDuration(ms) : undefined;
}

/** Returns the ttl that makes an existing instance last to `until`. A binding with a timeout leaves the ttl alone. */
export function ttlToReachUntil(binding: Binding, createdAt: string): string | undefined {
  const ms = Date.parse(binding.until ?? '') - Date.parse(createdAt);
  return !timeoutAsTtl(binding) && ms > 0 ? formatDuration(ms) : undefined;
}

// Longer than any event. Its round, or `until`, ends such an instance.
const TTL_FOR_ALL_TEAMS = '720h';

/** Players cannot renew a challenge that all teams share, so its timeout would end it while they play. */
export function lifetimeForAllTeams(binding: Binding, now: number): { ttl: string; notAfter?: string } {
  const { ttl = TTL_FOR_ALL_TEAMS, notAfter } = lifetimeOfNewInstance({ ...binding, timeout: undefined }, now);
  return { ttl, notAfter };
}

/** Two challenges of one template would share its instances and flags, and only one `until` could hold. */
export function assertTemplateIsFree({ id, scenario }: Binding, bindings: readonly Binding[]): void {
  const other = bindings.find((each) => each.id !== id && each.scenario === scenario);
  if (other)
    throw new Refusal(
      'invalid_request',
      `Challenge ${other.id} uses the template ${scenario}, and two challenges would share its instances and flags. ` +
        'Copy the template under another name.',
    );
}

/** Without a timeout, an instance lives to `until`. If `until` is unset too, the template's ttl applies. */
export function lifetimeOfNewInstance(binding: Binding, now: number): { ttl?: string; notAfter?: string } {
  const { until } = binding;
  if (until === undefined) return { ttl: timeoutAsTtl(binding) };
  const leftMs = Date.parse(until) - now;
  if (leftMs <= 0) throw new Refusal('lifetime_exhausted', `This challenge ended at ${until}.`);
  return { ttl: timeoutAsTtl(binding) ?? formatDuration(leftMs), notAfter: until };
}
