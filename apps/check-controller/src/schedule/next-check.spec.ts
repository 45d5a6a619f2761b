import { type ChallengeTemplate, type CheckStatus, withCondition } from '@kimo/crd';
import { anInstance, aTemplate } from '@kimo/testing';
import { byUrgency, nextCheckOf, RETRY_ERROR_MS } from './next-check';
import { isPlayerWaitingForRoom } from './player-priority';

const FINISHED_AT = Date.parse('2030-01-01T10:00:00Z');
const TARGET = { revision: 'web-2', solverDigest: 'new' };

function checkedTemplate(last: Partial<CheckStatus>, every?: string, generation = 1): ChallengeTemplate {
  const finishedAt = new Date(FINISHED_AT).toISOString();
  const check: CheckStatus = { ...TARGET, result: 'Passed', finishedAt, message: '', ...last };
  const conditions = withCondition([], { type: 'Ready', isTrue: true, reason: 'Valid' }, 1, 0);
  return aTemplate({
    metadata: { generation },
    spec: { check: { every } },
    status: { checkTarget: TARGET, check, conditions },
  });
}

it.each<[string, ChallengeTemplate, number | undefined]>([
  ['passed', checkedTemplate({}), undefined],
  ['failed', checkedTemplate({ result: 'Failed' }), undefined],
  ['could not be run', checkedTemplate({ result: 'Error' }, '1h'), FINISHED_AT + RETRY_ERROR_MS],
  ['is repeated', checkedTemplate({}, '15m'), FINISHED_AT + 900_000],
  ['ran an older revision', checkedTemplate({ revision: 'web-1' }), 0],
  ['ran an older solver', checkedTemplate({ solverDigest: 'old' }), 0],
  ['came before an edit that is not validated yet', checkedTemplate({ revision: 'web-1' }, '1m', 2), undefined],
])('knows when a template is due whose last check %s', (_, template, dueAt) => {
  expect(nextCheckOf(template, 0)?.dueAt).toBe(dueAt);
});

it('runs requested checks first, and repeats last', () => {
  const due = [
    nextCheckOf(checkedTemplate({}, '1m'), 0),
    nextCheckOf(checkedTemplate({ revision: 'web-1' }), 0),
    nextCheckOf(checkedTemplate({ requestCount: 1 }), 2),
  ].flatMap((check) => check ?? []);
  expect(due.sort(byUrgency).map(({ cause }) => cause)).toEqual(['requested', 'changed', 'repeated']);
});

it('makes room only for a player who lacks quota or a node', () => {
  const waits = (phase: 'Pending' | 'Creating', reason: string, spec = {}): boolean =>
    isPlayerWaitingForRoom(anInstance({ spec, status: { phase, reason } }));
  expect([waits('Pending', 'ResourceQuota'), waits('Creating', 'Unschedulable')]).toEqual([true, true]);
  expect([
    waits('Pending', 'AtCapacity'),
    waits('Pending', 'NoFreePort'),
    waits('Pending', 'ResourceQuota', { team: undefined, checkRevision: 'web-1' }),
  ]).toEqual([false, false, false]);
});
