import type { InstanceStatus } from '@kimo/crd';
import { toTimestamp } from '@kimo/primitives';
import { planSleep, reportWhileWaking, SLEEP_GRACE_MS, type SleepInputs } from './sleep-plan';

const at = (second: number): number => Date.parse('2030-01-01T10:00:00Z') + second * 1_000;
const stamp = (second: number): string => toTimestamp(at(second));
const running: InstanceStatus = { startedAt: stamp(0), workload: { state: 'Running', since: stamp(0) } };
const awake: SleepInputs = {
  status: running,
  idleTimeout: '60s',
  renewedAt: 0,
  observedSince: at(0),
  workload: 'whole',
};
const asleep: SleepInputs = {
  ...awake,
  renewedAt: at(40),
  status: { ...running, asleep: true, asleepSince: stamp(100) },
};

it.each<[string, Partial<SleepInputs>]>([
  ['the last connection', { renewedAt: at(30) }],
  ['its claim', { status: { ...running, startedAt: stamp(30) } }],
  ['the end of a reset', { status: { ...running, workload: { state: 'Running', since: stamp(30) } } }],
  ['the end of an outage of the API server, in which no router could report', { observedSince: at(30) }],
])('falls asleep one idleTimeout after %s', (_, change) => {
  expect(planSleep({ ...awake, ...change }, at(89))).toEqual({ do: 'stayAwake', until: at(90) });
  expect(planSleep({ ...awake, ...change }, at(90))).toEqual({ do: 'fallAsleep' });
});

it.each<[string, Partial<SleepInputs>]>([
  ['has no idleTimeout', { idleTimeout: undefined }],
  ['is being reset', { status: { ...running, workload: { state: 'Creating', since: stamp(0) } } }],
  ['is waking', { status: { ...running, wakingSince: stamp(0) } }],
])('stays awake if it %s', (_, change) =>
  expect(planSleep({ ...awake, ...change }, at(999))).toEqual({ do: 'stayAwake' }),
);

it('keeps the pods until a late renewal has had the time to arrive', () => {
  const until = at(100) + SLEEP_GRACE_MS;
  expect(planSleep(asleep, at(100))).toEqual({ do: 'stayAsleep', until });
  expect(planSleep(asleep, until)).toEqual({ do: 'removeWorkload' });
  expect(planSleep({ ...asleep, renewedAt: at(99) }, until)).toEqual({ do: 'wake' });
});

it('finishes removing the pods before it wakes', () => {
  expect(planSleep({ ...asleep, renewedAt: at(103), workload: 'partial' }, at(103)).do).toBe('removeWorkload');
  expect(planSleep({ ...asleep, renewedAt: at(103), workload: 'gone' }, at(104)).do).toBe('wake');
});

it('sleeps for as long as nobody comes, unless no router could wake it any more', () => {
  expect(planSleep({ ...asleep, workload: 'gone' }, at(9_999))).toEqual({ do: 'stayAsleep' });
  expect(planSleep({ ...asleep, workload: 'gone', idleTimeout: undefined }, at(9_999))).toEqual({ do: 'wake' });
});

it('stays Running while it wakes, and is Unhealthy only after the startTimeout', () => {
  const waking = { ...running, wakingSince: stamp(200) };
  const ended = { wakingSince: undefined };
  expect(reportWhileWaking({ state: 'Unhealthy' }, waking, '30s', at(229))).toEqual({
    report: { state: 'Running' },
    until: at(230),
  });
  expect(reportWhileWaking({ state: 'Unhealthy' }, waking, '30s', at(230))).toStrictEqual({
    report: { state: 'Unhealthy' },
    observed: ended,
  });
  expect(reportWhileWaking({ state: 'Running' }, waking, '30s', at(201))).toStrictEqual({
    report: { state: 'Running' },
    observed: ended,
  });
});
