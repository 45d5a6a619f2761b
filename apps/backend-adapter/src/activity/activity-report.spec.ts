import fc from 'fast-check';
import { buildActivityReport } from './activity-report';
import type { InstanceTimeline } from '../event-index/instance-timeline';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
// Half a minute into the last step, so step n covers minute n.
const NOW = 59.5 * MINUTE;

it('has no start times where nothing started', () => {
  const { points, ...whole } = buildActivityReport([], HOUR, NOW);
  expect(whole).toEqual({ stepMs: MINUTE, starts: 0, failures: 0, medianMs: null, p95Ms: null });
  expect(points).toHaveLength(60);
  expect(points.at(-1)).toMatchObject({ time: '1970-01-01T00:59:00.000Z', live: 0, medianMs: null });
});

it('counts a start and a failure in the step in which each happened', () => {
  const timelines: InstanceTimeline[] = [
    ...Array.from({ length: 20 }, (_, n) => ({ requestedAt: MINUTE, startedAt: MINUTE + 1_000 * (n + 1) })),
    { requestedAt: MINUTE, failedAt: 6 * MINUTE, endedAt: 6 * MINUTE },
    { requestedAt: -HOUR, startedAt: 1 - HOUR },
  ];
  const { points, ...whole } = buildActivityReport(timelines, HOUR, NOW);
  expect(whole).toMatchObject({ starts: 20, failures: 1, medianMs: 10_000, p95Ms: 19_000 });
  expect(points[0]).toMatchObject({ live: 1, starts: 0 });
  expect(points[1]).toMatchObject({ live: 22, starts: 20, failures: 0 });
  expect(points[6]).toMatchObject({ live: 21, starts: 0, failures: 1 });
});

it('gives the most that were live at any moment of each step', () => {
  const timeline = fc
    .record({ at: fc.integer({ min: -50, max: 299 }), lasts: fc.option(fc.integer({ min: 1, max: 40 })) })
    .map(({ at, lasts }): InstanceTimeline => ({ requestedAt: at, endedAt: lasts === null ? undefined : at + lasts }));
  fc.assert(
    fc.property(fc.array(timeline, { maxLength: 40 }), (timelines) => {
      const liveAt = (time: number): number =>
        timelines.filter(({ requestedAt, endedAt = Infinity }) => requestedAt <= time && time < endedAt).length;
      const counted = Array.from({ length: 60 }, (_, step) =>
        Math.max(...[0, 1, 2, 3, 4].map((ms) => liveAt(step * 5 + ms))),
      );
      expect(buildActivityReport(timelines, 300, 299).points.map(({ live }) => live)).toEqual(counted);
    }),
  );
});
