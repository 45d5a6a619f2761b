import type { ChallengeSet, ChallengeTemplate, CheckResult } from '@kimo/crd';
import { toTimestamp } from '@kimo/primitives';
import { aTemplate } from '@kimo/testing';
import { solverResults } from './solver-check';

const HOUR_MS = 3_600_000;
const target = { revision: 'new', solverDigest: 'd' };
const ready = {
  type: 'Ready',
  status: 'True',
  reason: 'Valid',
  message: '',
  observedGeneration: 1,
  lastTransitionTime: toTimestamp(0),
} as const;

function checked(name: string, result?: CheckResult, revision = 'new'): ChallengeTemplate {
  const check = result && { ...target, revision, result, message: 'Why.', finishedAt: toTimestamp(0) };
  const status = { checkTarget: target, check, conditions: [ready] };
  return aTemplate({ metadata: { name }, spec: { check: { image: 'solver' } }, status });
}

function round(name: string, startHour: number, ...challenges: string[]): ChallengeSet {
  const schedule = { startAt: toTimestamp(startHour * HOUR_MS), endAt: toTimestamp((startHour + 2) * HOUR_MS) };
  return { metadata: aTemplate({ metadata: { name } }).metadata, spec: { challenges, schedule } };
}

const templates = [
  ...[checked('good', 'Passed'), checked('bad', 'Failed'), checked('unrun', 'Error'), checked('new')],
  ...[checked('edited', 'Passed', 'old'), aTemplate({ metadata: { name: 'bare' } })],
];

it('lists each challenge of the next round that has not passed, and no other', () => {
  const sets = [
    round('later', 9, 'bad'),
    round('next', 5, 'good', 'unrun', 'new', 'edited', 'bare'),
    round('now', 0, 'bad'),
  ];
  expect(solverResults(templates, sets, HOUR_MS)).toEqual({
    name: 'solvers',
    status: 'warn',
    message: [
      'not passed: 4 of 5 challenges of the next round, next',
      'unrun could not be checked: Why.',
      'new has not been checked yet',
      'edited has changed since its last check',
      'bare has no solver',
    ].join('\n'),
  });
  expect(solverResults(templates, sets, 6 * HOUR_MS)).toMatchObject({
    status: 'fail',
    message: expect.stringMatching(/later\nbad failed its check: Why\.$/),
  });
});

it('looks at the open challenges when no round is ahead, if any has a solver', () => {
  const over = round('over', 0, 'bad', 'unrun', 'new', 'edited', 'bare');
  expect(solverResults(templates, [over], 3 * HOUR_MS)).toMatchObject({
    status: 'pass',
    message: 'passed: 1 challenge that players can start',
  });
  expect(solverResults([aTemplate()], [], 0)).toBeUndefined();
});
