import type { CheckStatus } from '@kimo/crd';
import type { TemplateProblem } from '@kimo/domain';
import { describeErrors } from '@kimo/schema';

interface GateState {
  /** The last revision that passed its check, if it can still run. */
  readonly passedRevision: string | undefined;
  /** The check of the newest revision, once there is one. */
  readonly check: CheckStatus | undefined;
}

export interface ReadinessInputs {
  readonly problems: readonly TemplateProblem[];
  /** The revision of the present spec. Undefined while there are problems. */
  readonly newestRevision: string | undefined;
  /** The revision that players have been getting. */
  readonly currentRevision: string | undefined;
  /** Undefined unless the template has `check.gate`. */
  readonly gate: GateState | undefined;
}

export interface Readiness {
  readonly ready: boolean;
  readonly reason: string;
  readonly message: string;
  /** The revision for starts, resets and pools. */
  readonly revision: string | undefined;
}

// A revision runs from its own copies of ConfigMaps and Secrets, so these problems do not affect one that is stored.
const CONTENT_REASONS = ['ConfigMapMissing', 'SecretMissing', 'CopyRefused'];

const describeProblems = (problems: readonly TemplateProblem[]): string =>
  describeErrors(problems.map((problem) => ({ ...problem, path: ['spec', ...problem.path] })));

function whyNotPassed(check: CheckStatus | undefined): string {
  if (!check || check.result === 'Passed') return 'The newest revision has not passed its check yet.';
  const outcome = check.result === 'Failed' ? 'failed its check' : 'could not be checked';
  return `The newest revision ${outcome}. ${check.message}`;
}

function heldBack(revision: string, why: string): Readiness {
  return {
    ready: true,
    reason: 'HeldBack',
    message: `Players stay on the last revision that passed. ${why}`,
    revision,
  };
}

/** Decides whether players can start a template, and which revision they get. */
export function decideReadiness({ problems, newestRevision, currentRevision, gate }: ReadinessInputs): Readiness {
  const passed = gate?.passedRevision;
  const [problem] = problems;
  if (problem) {
    const message = describeProblems(problems);
    return passed && problems.every(({ reason }) => CONTENT_REASONS.includes(reason))
      ? heldBack(passed, message)
      : { ready: false, reason: problem.reason, message, revision: passed ?? currentRevision };
  }
  if (!gate || passed === newestRevision)
    return { ready: true, reason: 'Valid', message: '', revision: newestRevision };
  const why = whyNotPassed(gate.check);
  return passed
    ? heldBack(passed, why)
    : { ready: false, reason: 'CheckNotPassed', message: why, revision: currentRevision };
}
