import type { Pod } from '@kimo/kube';
import { anInstance } from '@kimo/testing';
import { judgeUnstartedInstance } from './instance-outcome';
import { judgeSolver, judgeUnstartedSolver, solverStartedAt } from './solver-outcome';

type PodStatus = NonNullable<Pod['status']>;
type State = NonNullable<PodStatus['containerStatuses']>[number]['state'];

const START = Date.parse('2030-01-01T10:00:00Z');
const LIMITS = { startMs: 300_000, solveMs: 60_000 };
const FLAG = 'ctf{0123456789abcdef}';
const at = (seconds: number): string => new Date(START + seconds * 1_000).toISOString();

function aPod(state: State, status: PodStatus = {}): Pod {
  const container = { name: 'solver', image: 'solver', imageID: '', ready: false, restartCount: 0, state };
  return { metadata: anInstance().metadata, status: { containerStatuses: [container], ...status } };
}

const RUNNING = aPod({ running: { startedAt: at(0) } });
const ended = (seconds: number, reason = 'Error', status?: PodStatus): Pod =>
  aPod({ terminated: { exitCode: 1, reason, startedAt: at(0), finishedAt: at(seconds) } }, status);
const reasonOf = (judged: object): unknown => ('reason' in judged ? judged.reason : 'waits');

it.each<[string, Pod, string | undefined, number, string]>([
  ['prints the flag and stays', RUNNING, `got ${FLAG}!`, 5, 'Solved'],
  ['prints the flag and then crashes', ended(5), FLAG, 6, 'Solved'],
  ['prints all but the end of the flag', ended(5), FLAG.slice(0, -1), 6, 'FlagNotPrinted'],
  ['has not used all its time, given that its start is rounded down', RUNNING, '', 60.5, 'waits'],
  ['has used its time', RUNNING, '', 61, 'TimedOut'],
  ['ended in time while no controller ran', ended(5), '', 900, 'FlagNotPrinted'],
  ['was stopped by the kubelet while no controller ran', ended(360), '', 900, 'TimedOut'],
  ['ran out of memory', ended(5, 'OOMKilled'), '', 6, 'SolverKilled'],
  ['was evicted', ended(5, 'Error', { reason: 'Evicted' }), undefined, 6, 'SolverKilled'],
  ['has just ended, and its log cannot be read', ended(5), undefined, 6, 'waits'],
  ['has long ended, and its log cannot be read', ended(5), undefined, 11, 'OutputUnreadable'],
])('judges a solver that %s', (_, pod, text, seconds, expected) => {
  const output = text === undefined ? undefined : { text, isCutOff: false };
  const judged = judgeSolver({ pod, startedAt: START, output, flag: FLAG }, LIMITS, START + seconds * 1_000);
  expect(reasonOf(judged)).toBe(expected);
});

it('waits for a slow pull, and gives up on a solver that is never scheduled', () => {
  const conditions = [{ type: 'PodScheduled', status: 'False', message: 'Insufficient cpu' }];
  const pod = aPod({ waiting: { reason: 'PodInitializing' } }, { conditions });
  expect(solverStartedAt(pod)).toBeUndefined();
  expect(judgeUnstartedSolver(pod, LIMITS, START)).toEqual({ waitUntil: START + LIMITS.startMs });
  expect(judgeUnstartedSolver(pod, LIMITS, START + LIMITS.startMs)).toMatchObject({
    result: 'Error',
    message: expect.stringContaining('Insufficient cpu'),
  });
});

it.each([
  ['CrashLoopBackOff', 'Failed'],
  ['StartTimeout', 'Failed'],
  ['Unschedulable', 'Error'],
  ['TooLarge', 'Error'],
])("counts an instance's %s as %s", (reason, result) => {
  const instance = anInstance({ status: { failure: { at: at(1), reason, message: '' } } });
  expect(judgeUnstartedInstance(instance, LIMITS, START)).toMatchObject({ result });
});
