import type { CheckResult } from '@kimo/crd';

export interface LastCheckView {
  result: CheckResult;
  reason: string | null;
  message: string;
  revision: string;
  finishedAt: string;
  /** The challenge or its solver has changed since this check. */
  outdated: boolean;
  /** This check answers every request up to this number. */
  requestCount: number;
}

/** The checks of a template that has a solver. */
export interface CheckView {
  gate: boolean;
  running: boolean;
  /** The fault in the template that keeps any check from running. */
  problem: string | null;
  last: LastCheckView | null;
}

/** Both texts belong to the last check, and have their flags masked. */
export interface CheckDetailsView extends CheckView {
  output: string;
  challengeLog: string;
}

export interface CheckRequestView {
  /** The request is answered once `last.requestCount` has reached this number. */
  requestCount: number;
}
