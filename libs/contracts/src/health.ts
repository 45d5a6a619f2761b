/** Each stable code of a health issue, with its severity. An `info` issue leaves the status `ok`. */
export const HEALTH_ISSUE_SEVERITY = {
  cluster_unreachable: 'critical',
  bus_disconnected: 'critical',
  adapter_unreachable: 'critical',
  sign_in_failing: 'critical',
  ctfd_token_failing: 'warning',
  storage_unavailable: 'critical',
  storage_full: 'critical',
  storage_low: 'warning',
  stream_missing: 'warning',
  stream_at_limit: 'info',
  outbox_stuck: 'critical',
  delivery_failing: 'critical',
  delivery_slow: 'warning',
  events_set_aside: 'info',
} as const;

export type HealthIssueCode = keyof typeof HEALTH_ISSUE_SEVERITY;

/** Something that is wrong now. Anybody may read these fields. */
export interface PublicHealthIssue {
  readonly code: HealthIssueCode;
  readonly severity: (typeof HEALTH_ISSUE_SEVERITY)[HealthIssueCode];
  readonly since: string;
  /** One of KIMO's own phrases, with no address, secret or count in it. It is also a label of a metric. */
  readonly cause: string;
}

export interface HealthIssue extends PublicHealthIssue {
  /** For admins: the figures, the underlying error and what to do. */
  readonly detail: string;
}

export interface HealthView {
  readonly status: 'ok' | 'degraded';
  readonly checks: Readonly<Record<'cluster' | 'bus' | 'backend', boolean>>;
  /** Absent when there is none. */
  readonly issues?: readonly PublicHealthIssue[];
}

export interface StreamUsage {
  readonly name: string;
  readonly bytes: number;
  readonly maxBytes: number | null;
}

/** What JetStream holds on each NATS server. */
export interface StorageUsage {
  readonly usedBytes: number;
  readonly capacityBytes: number;
  readonly streams: readonly StreamUsage[];
}

/** The events that the platform has not accepted yet, by where they wait. */
export interface EventBacklog {
  readonly inLog: number;
  readonly inOutboxes: number;
}

/** The adapter's part of the health report. A figure is null while it cannot be read. */
export interface AdapterHealth {
  readonly issues: readonly HealthIssue[];
  readonly storage: StorageUsage | null;
  readonly backlog: EventBacklog | null;
}

export type AdminHealthView = Omit<HealthView, 'issues'> & AdapterHealth;

export function healthIssue(code: HealthIssueCode, since: number, cause: string, detail: string): HealthIssue {
  return { code, severity: HEALTH_ISSUE_SEVERITY[code], since: new Date(since).toISOString(), cause, detail };
}
