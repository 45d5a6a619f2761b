import type { CheckView } from './check-views';
import type { InstanceEvent } from './instance-event';
import type { ProblemCode } from './problems';
import type { TemplateView } from './views';

export interface AdminTemplateView extends TemplateView {
  availability: 'open' | 'warming' | 'closed';
  message: string | null;
  revision: string | null;
  instanceCount: number;
  /** The instances that are Pending, and so take none of `maxInstances` yet. */
  pending: number;
  /** Those of the pending instances that stand in a queue. */
  queued: number;
  maxInstances: number | null;
  poolSize: number;
  readySpares: number;
  /** Why the last spare failed, while none is ready. */
  poolProblem?: string | null;
  flagMode: 'static' | 'perInstance';
  /** Null for a template with no solver. */
  check?: CheckView | null;
}

/** The result of resetting many instances at once. */
export interface BulkResetView {
  reset: number;
  failed: { name: string; code: ProblemCode; detail: string }[];
}

/** An event that the platform kept refusing. */
export interface UndeliveredEvent {
  readonly id: string;
  readonly event: InstanceEvent;
  readonly error: string;
  readonly setAsideAt: string;
}

export interface ContainerLog {
  readonly container: string;
  /** Absent for a log tail, which is kept after the pod has gone. */
  readonly pod?: string;
  readonly text: string;
}

export interface LogOptions {
  readonly container?: string;
  /** Reads the container's previous run instead of its current run. */
  readonly previous?: boolean;
  /** Returns only lines from this time on, from the current and the previous run, each prefixed with its timestamp. */
  readonly since?: string;
}

/** The instance and owner that a per-instance flag was issued to. */
export interface FlagOwner {
  readonly template: string;
  readonly instance: string;
  readonly team: string;
  readonly player: string | null;
}

/** A flag that somebody other than its owner submitted. */
export interface SharedFlag {
  readonly template: string;
  readonly time: string;
  readonly submittedBy: { readonly team: string; readonly player: string | null };
  readonly issuedTo: Omit<FlagOwner, 'template'>;
  /** Absent or null if an earlier release of KIMO recorded the flag or the submission. */
  readonly issuedAt?: string | null;
}

/** A start's duration runs from the request to the first Running, including any wait in a queue. */
export interface StartStatistics {
  readonly starts: number;
  readonly failures: number;
  readonly medianMs: number | null;
  readonly p95Ms: number | null;
}

/** Statistics for a period, in total and for each step. `live` is the highest number of instances at once. */
export interface ActivityReport extends StartStatistics {
  readonly stepMs: number;
  readonly points: readonly (StartStatistics & { readonly time: string; readonly live: number })[];
}

export const MAX_ACTIVITY_MS = 7 * 24 * 3_600_000;
