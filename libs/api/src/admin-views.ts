import type { ProblemCode } from './problems';
import type { TemplateView } from './views';

export interface AdminTemplateView extends TemplateView {
  availability: 'open' | 'warming' | 'closed';
  message: string | null;
  revision: string | null;
  instanceCount: number;
  queued: number;
  maxInstances: number | null;
  poolSize: number;
  readySpares: number;
  flagMode: 'static' | 'perInstance';
}

/** How the reset of many instances went. */
export interface BulkResetView {
  reset: number;
  failed: { name: string; code: ProblemCode; detail: string }[];
}
