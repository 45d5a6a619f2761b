import type { FinishedCheck } from '../check/wait-for-check';

/**
 * `error`: the challenge could not be built or applied, or its solver could not be run. `notChecked`: it has no solver,
 * but it started and its ports answered. `skipped`: it has nothing to host.
 */
export const TEST_RESULTS = ['passed', 'failed', 'error', 'notChecked', 'skipped'] as const;
export type TestResult = (typeof TEST_RESULTS)[number];

export interface TestOutcome {
  readonly result: TestResult;
  readonly message: string;
  /** The solver's output. Flags are masked here and in the log. */
  readonly output?: string;
  readonly challengeLog?: string;
}

export interface Tightening {
  /** The exceptions that the challenge asks for. */
  readonly before: readonly string[];
  /** The exceptions with which the solver still wins. */
  readonly after: readonly string[];
  /** The lines to merge into kimo.yaml. Null if no exception can go. */
  readonly kimoYaml: string | null;
  /** Exceptions that a narrower trial needed, and that the cluster does not allow. */
  readonly notAllowed: readonly string[];
}

export interface TestReport extends TestOutcome {
  /** Null if the folder could not be imported, or has nothing to host. */
  readonly name: string | null;
  /** Null for a template that was already applied. */
  readonly folder: string | null;
  readonly durationMs: number;
  readonly tightened?: Tightening;
}

export function isFailure({ result }: TestOutcome): boolean {
  return result === 'failed' || result === 'error';
}

export function outcomeOfCheck({ result, message, output, challengeLog }: FinishedCheck): TestOutcome {
  const results = { Passed: 'passed', Failed: 'failed', Error: 'error' } as const;
  return { result: results[result], message, output, challengeLog };
}
