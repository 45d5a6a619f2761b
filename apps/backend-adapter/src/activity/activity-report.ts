import type { ActivityReport, StartStatistics } from '@kimo/contracts';
import { toTimestamp } from '@kimo/primitives';
import type { InstanceTimeline } from '../event-index/instance-timeline';

const STEP_COUNT = 60;

interface Step {
  /** For each instance that started in the step, the time from its request to its start. */
  readonly startDurations: number[];
  failures: number;
}

const sortedTimes = (times: readonly number[]): Float64Array => Float64Array.from(times).sort();

function startStatisticsOf({ startDurations, failures }: Step): StartStatistics {
  const sorted = sortedTimes(startDurations);
  const percentile = (share: number): number | null => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
  return { starts: startDurations.length, failures, medianMs: percentile(0.5), p95Ms: percentile(0.95) };
}

/** Returns the highest number of instances that were live at the same time in each step. */
function peakLiveCounts(requests: Float64Array, ends: Float64Array, from: number, stepMs: number): number[] {
  let requested = 0;
  let ended = 0;
  const nextChangeAt = (): number => Math.min(requests[requested] ?? Infinity, ends[ended] ?? Infinity);
  const applyNextChange = (): number => {
    // Within one millisecond, an end is counted before a request.
    if (ends[ended] === nextChangeAt()) ended++;
    else requested++;
    return requested - ended;
  };
  return Array.from({ length: STEP_COUNT }, (_, step) => {
    const start = from + step * stepMs;
    while (nextChangeAt() <= start) applyNextChange();
    let peak = requested - ended;
    while (nextChangeAt() < start + stepMs) peak = Math.max(peak, applyNextChange());
    return peak;
  });
}

/** The last step holds `now`. Steps lie on a fixed grid, so that a chart keeps its shape between refreshes. */
export function buildActivityReport(
  timelines: Iterable<InstanceTimeline>,
  windowMs: number,
  now: number,
): ActivityReport {
  const stepMs = Math.ceil(windowMs / STEP_COUNT);
  const from = (Math.floor(now / stepMs) + 1 - STEP_COUNT) * stepMs;
  const requests: number[] = [];
  const ends: number[] = [];
  const steps = Array.from({ length: STEP_COUNT }, (): Step => ({ startDurations: [], failures: 0 }));
  const stepAt = (time: number): Step | undefined => steps[Math.floor((time - from) / stepMs)];
  for (const { requestedAt, startedAt, endedAt = Infinity, failedAt } of timelines) {
    if (endedAt < from) continue;
    requests.push(requestedAt);
    ends.push(endedAt);
    // The two times may come from different clocks, so their difference can be negative.
    if (startedAt !== undefined) stepAt(startedAt)?.startDurations.push(Math.max(0, startedAt - requestedAt));
    const failedIn = failedAt === undefined ? undefined : stepAt(failedAt);
    if (failedIn) failedIn.failures++;
  }
  const live = peakLiveCounts(sortedTimes(requests), sortedTimes(ends), from, stepMs);
  return {
    stepMs,
    ...startStatisticsOf({
      startDurations: steps.flatMap(({ startDurations }) => startDurations),
      failures: steps.reduce((sum, { failures }) => sum + failures, 0),
    }),
    points: steps.map((step, index) => ({
      time: toTimestamp(from + index * stepMs),
      live: live[index] ?? 0,
      ...startStatisticsOf(step),
    })),
  };
}
