import type { ChallengeSetView } from '@kimo/contracts';

const HOUR_MS = 3_600_000;
const TIMELINE_REACH_MS = 14 * 24 * HOUR_MS;

/** The top of an axis: a round number, at least `highest`, whose half is whole. */
export function axisTop(highest: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, highest)));
  return ([2, 4, 6, 8].find((step) => step * magnitude >= highest) ?? 10) * magnitude;
}

/**
 * The time range that covers the present and the starts and ends of rounds, with a margin. It leaves out times far
 * beyond the nearest one, so that a round in 2099 does not flatten the others.
 */
export function timelineSpan(sets: readonly ChallengeSetView[], now: number): { from: number; to: number } {
  const all = sets.flatMap(({ startAt, endAt }) => [startAt ?? [], endAt ?? []].flat().map(Date.parse));
  const nearest = Math.min(...all.map((time) => Math.abs(time - now)));
  const times = [now, ...all.filter((time) => Math.abs(time - now) <= nearest + TIMELINE_REACH_MS)];
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const margin = (last - first) / 20 || HOUR_MS;
  return { from: first - margin, to: last + margin };
}
