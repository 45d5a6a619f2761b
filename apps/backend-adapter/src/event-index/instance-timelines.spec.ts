import type { InstanceEvent } from '@kimo/contracts';
import { toTimestamp } from '@kimo/primitives';
import { anEvent } from '@kimo/testing';
import { InstanceTimelines } from './instance-timelines';

function eventAt(time: number, uid: string, kind: 'running' | 'failed' | 'deleted', startedAt?: number): InstanceEvent {
  const event = anEvent('web', 1, { uid });
  const phase = ({ running: 'Running', failed: 'Failed', deleted: 'Terminating' } as const)[kind];
  const data = {
    ...event.data,
    phase,
    createdAt: toTimestamp(1),
    startedAt: startedAt ? toTimestamp(startedAt) : null,
  };
  return { ...event, type: `io.kimo.instance.${kind}`, time: toTimestamp(time), data };
}

it('gives one timeline for each instance, whether it is live or gone', () => {
  const timelines = new InstanceTimelines();
  timelines.add(eventAt(5, 'stopped', 'running', 5));
  timelines.add(eventAt(6, 'live', 'running', 6));
  timelines.add(eventAt(7, 'failed', 'failed'));
  timelines.add(eventAt(8, 'stopped', 'deleted', 5));
  timelines.add(eventAt(9, 'failed', 'deleted'));
  expect([...timelines]).toEqual([
    { requestedAt: 1, startedAt: 6 },
    { requestedAt: 1, startedAt: 5, endedAt: 8 },
    { requestedAt: 1, endedAt: 7, failedAt: 7 },
  ]);
});

it('forgets old instances, and none that ended later', () => {
  const timelines = new InstanceTimelines();
  for (let time = 1; time <= 3_000; time++) timelines.add(eventAt(time, `uid${time}`, 'deleted'));
  timelines.forgetEndedBefore(2_000);
  const ends = [...timelines].map(({ endedAt = 0 }) => endedAt);
  expect(ends).not.toContain(1);
  expect(ends.filter((end) => end >= 2_000)).toHaveLength(1_001);
});
