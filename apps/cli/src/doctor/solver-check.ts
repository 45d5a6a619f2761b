import type { ChallengeSet, ChallengeTemplate } from '@kimo/crd';
import { challengeSetState, currentCheckOf, templateAvailability } from '@kimo/domain';
import { SETS, TEMPLATES } from '@kimo/kube';
import { formatCount } from '../command-line/output';
import { NOT_CANARIES } from './canaries';
import { type CheckResult, checkResult, resultFromProblems } from './check-result';
import type { Install } from './install';

/** The rounds that have yet to open and that open first. */
function nextRounds(sets: readonly ChallengeSet[], now: number): ChallengeSet[] {
  const waiting = sets.filter((set) => ['upcoming', 'warming'].includes(challengeSetState(set, now)));
  const startOf = ({ spec }: ChallengeSet): number => Date.parse(spec.schedule?.startAt ?? '');
  const first = Math.min(...waiting.map(startOf));
  return waiting.filter((set) => startOf(set) === first);
}

function whyNotPassed(template: ChallengeTemplate): string | undefined {
  if (!template.spec.check) return 'has no solver';
  const check = currentCheckOf(template);
  if (!check) return template.status?.check ? 'has changed since its last check' : 'has not been checked yet';
  if (check.result === 'Passed') return undefined;
  return `${check.result === 'Failed' ? 'failed its check' : 'could not be checked'}: ${check.message}`;
}

/**
 * Lists the challenges of the next round that have not passed. With no round ahead, it looks at the challenges that are
 * open, provided that any of them has a solver.
 */
export function solverResults(
  templates: readonly ChallengeTemplate[],
  sets: readonly ChallengeSet[],
  now: number,
): CheckResult | undefined {
  const next = nextRounds(sets, now);
  const isListed = (name: string, { spec }: ChallengeSet): boolean => spec.challenges.includes(name);
  const due = templates.filter(({ metadata: { name } }) =>
    next.length > 0 ? next.some((set) => isListed(name, set)) : templateAvailability(name, sets, false, now) === 'open',
  );
  if (next.length === 0 && !due.some(({ spec }) => spec.check)) return undefined;
  const rounds = next.map(({ metadata }) => metadata.name).join(' and ');
  const scope = rounds ? `of the next round, ${rounds}` : 'that players can start';
  if (due.length === 0) return checkResult('solvers', 'skip', `there is no challenge ${scope}`);
  const problems = due.flatMap((template) => {
    const why = whyNotPassed(template);
    return why ? [`${template.metadata.name} ${why}`] : [];
  });
  return resultFromProblems(
    'solvers',
    due.some((template) => currentCheckOf(template)?.result === 'Failed') ? 'fail' : 'warn',
    problems.length > 0
      ? [`not passed: ${problems.length} of ${formatCount(due.length, 'challenge')} ${scope}`, ...problems]
      : [],
    `passed: ${formatCount(due.length, 'challenge')} ${scope}`,
  );
}

export async function checkSolvers({ client, namespace }: Install): Promise<CheckResult | undefined> {
  const [templates, sets] = await Promise.all([
    client.api(TEMPLATES, namespace).list(NOT_CANARIES),
    client.api(SETS, namespace).list(NOT_CANARIES),
  ]);
  return solverResults(templates, sets, Date.now());
}
