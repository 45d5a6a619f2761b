import type { ChallengeSet } from '@kimo/crd';
import { durationMs } from '@kimo/primitives';
import { SPEC_DEFAULTS } from './revision-spec';

/** A round that opens this soon counts as open for live instances, because another machine's clock may be ahead. */
export const CLOCK_SKEW_MS = 5_000;

/** A template that is in no set is open, so `kimo deploy` lists hidden challenges in this set, which has ended. */
export const HIDDEN_SET_NAME = 'kimo-hidden';
/**
 * This set, which has ended too, lists the templates that their last round dropped and that were not deployed since.
 * Unlike a hidden challenge, such a template may be listed by a round again, and then opens with that round.
 */
export const UNLISTED_SET_NAME = 'kimo-unlisted';

/** False for the two sets that only keep templates closed. */
export function isRound({ metadata }: { readonly metadata: { readonly name: string } }): boolean {
  return metadata.name !== HIDDEN_SET_NAME && metadata.name !== UNLISTED_SET_NAME;
}

function scheduleTimesOf({ spec }: ChallengeSet): { warmupStart: number; start: number; end: number } {
  const { startAt, endAt } = spec.schedule ?? {};
  const start = startAt ? Date.parse(startAt) : -Infinity;
  return {
    warmupStart: start - durationMs(spec.warmupLead ?? SPEC_DEFAULTS.warmupLead),
    start,
    end: endAt ? Date.parse(endAt) : Infinity,
  };
}

export function challengeSetState(set: ChallengeSet, now: number): 'upcoming' | 'warming' | 'active' | 'ended' {
  const { warmupStart, start, end } = scheduleTimesOf(set);
  return now >= end ? 'ended' : now >= start ? 'active' : now >= warmupStart ? 'warming' : 'upcoming';
}

/** The next moment at which any of these sets changes state. */
export function nextScheduleChange(sets: readonly ChallengeSet[], now: number): number | undefined {
  const next = Math.min(...sets.flatMap((set) => Object.values(scheduleTimesOf(set))).filter((time) => time > now));
  return Number.isFinite(next) ? next : undefined;
}

export function setsOfTemplate(template: string, sets: readonly ChallengeSet[]): ChallengeSet[] {
  return sets.filter(({ spec }) => spec.challenges.includes(template));
}

/**
 * Whether players can see a template. The answer comes from the sets' schedules, not from their status, so that a round
 * opens at the same millisecond on every replica.
 */
export function templateAvailability(
  template: string,
  sets: readonly ChallengeSet[],
  requireSet: boolean,
  now: number,
): 'open' | 'warming' | 'closed' {
  const states = setsOfTemplate(template, sets).map((set) => challengeSetState(set, now));
  if (states.length === 0) return requireSet ? 'closed' : 'open';
  return states.includes('active') ? 'open' : states.includes('warming') ? 'warming' : 'closed';
}

/**
 * When a template closes, or last closed. Rounds that overlap or follow each other directly count as one. Undefined if
 * the template stays open for good, or has never been open.
 */
export function templateClosingTime(template: string, sets: readonly ChallengeSet[], now: number): number | undefined {
  const rounds = setsOfTemplate(template, sets).map(scheduleTimesOf);
  let end = -Infinity;
  for (const round of rounds.sort((a, b) => (a.start < b.start ? -1 : 1)))
    if (round.start <= Math.max(now, end) + CLOCK_SKEW_MS) end = Math.max(end, round.end);
  return Number.isFinite(end) ? end : undefined;
}
