import type { ProblemCode } from './problems';

/** How the reset of many instances went. */
export interface BulkResetView {
  reset: number;
  failed: { name: string; code: ProblemCode; detail: string }[];
}
