import type { ChallengeSet } from '@kimo/crd';
import { toTimestamp } from '@kimo/primitives';
import { templateAvailability, nextScheduleChange, templateClosingTime } from './schedule';

const at = (minute: number): number => Date.parse('2030-01-01T10:00:00Z') + minute * 60_000;
const round = (from: number, to: number): ChallengeSet => ({
  metadata: { name: 'round', uid: 'u', resourceVersion: '1', creationTimestamp: toTimestamp(0) },
  spec: { challenges: ['web'], schedule: { startAt: toTimestamp(at(from)), endAt: toTimestamp(at(to)) } },
});
const sets = [round(0, 60), round(50, 120)];

it.each([
  [at(-5) - 1, 'closed', at(-5)],
  [at(-5), 'warming', at(0)],
  [at(0), 'open', at(45)],
  [at(60), 'open', at(120)],
  [at(120), 'closed', undefined],
])('at %d is %s', (now, state, next) => {
  expect([templateAvailability('web', sets, false, now), nextScheduleChange(sets, now)]).toEqual([state, next]);
});

it('leaves a template in no set open, unless a set is required', () => {
  expect([false, true].map((required) => templateAvailability('pwn', sets, required, at(1)))).toEqual([
    'open',
    'closed',
  ]);
});

it.each([
  ['the end of rounds that overlap', [round(50, 120), round(0, 60)], at(120)],
  ['the end of rounds with a few seconds between them', [round(0, 60), round(60.05, 90)], at(90)],
  ['the start of a pause between rounds', [round(0, 60), round(61, 90)], at(60)],
  ['the end of the last round, once all have ended', [round(-9, -5), round(-4, -2)], at(-2)],
  ['unknown before its first round', [round(30, 60)], undefined],
  ['never with a round that has no end', [round(0, 60), { ...round(0, 0), spec: { challenges: ['web'] } }], undefined],
])("a template's closing time is %s", (_, rounds, expected) => {
  expect(templateClosingTime('web', rounds, at(1))).toBe(expected);
});
