import type { CheckResult } from '@kimo/crd';

const RESULT_BY_REASON = {
  Solved: 'Passed',
  FlagNotPrinted: 'Failed',
  TimedOut: 'Failed',
  TooMuchOutput: 'Failed',
  InstanceFailed: 'Failed',
  InstanceNotStarted: 'Error',
  SolverNotStarted: 'Error',
  SolverKilled: 'Error',
  OutputUnreadable: 'Error',
  FlagMissing: 'Error',
} as const satisfies Record<string, CheckResult>;

export interface Outcome {
  readonly result: CheckResult;
  readonly reason: keyof typeof RESULT_BY_REASON;
  readonly message: string;
}

/** A check that has no outcome yet, and is looked at again by this time. */
export interface Undecided {
  readonly waitUntil: number;
}

export function outcome(reason: Outcome['reason'], message: string): Outcome {
  return { result: RESULT_BY_REASON[reason], reason, message };
}

export function solverNotStarted(cause: string): Outcome {
  return outcome('SolverNotStarted', `The solver could not be started. ${cause}`);
}
