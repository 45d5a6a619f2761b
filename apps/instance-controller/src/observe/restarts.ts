import type { InstanceStatus, RestartRecord } from '@kimo/crd';
import type { PodReason, Reason, RevisionSpec } from '@kimo/domain';
import { durationMs } from '@kimo/primitives';
import type { CachedPod, PodProblem, PodState } from './pod-state';
import { overdueAt } from './stuck-pods';
import type { WorkloadReport } from './workload-report';

/** Players may not reset a shared instance, so nobody else would mend a hung one. */
export const SHARED_RESTART_AFTER = '1m';
/** How long a Running instance goes on saying why it was restarted. */
const NOTICE_MS = 15 * 60_000;

interface RestartCause {
  readonly reason: Reason | PodReason;
  /** For players. */
  readonly message: string;
  /** For admins. */
  readonly detail?: string;
}

/** A pod that is replaced without a reset. */
export interface Restart extends RestartCause {
  readonly pod: CachedPod;
  /** The time from which the restart is due. */
  readonly dueAt: number;
}

/** What decides when an unready pod is replaced. */
export interface RestartTimers {
  readonly revisionSpec: RevisionSpec;
  readonly defaultRestartAfter?: string;
  /** Absent while the instance is not Unhealthy. */
  readonly unhealthySince?: number;
}

const cause = (reason: Reason | PodReason, because: string, detail?: string): RestartCause => ({
  reason,
  message: `It was restarted because ${because}.`,
  detail,
});

const NODE_LOST = cause('NodeLost', 'its node stopped answering');

function causeOfEnd({ reason, detail, isOverDiskLimit }: PodProblem): RestartCause {
  if (isOverDiskLimit) return cause('Evicted', 'it passed its disk limit', detail);
  const because = reason === 'Evicted' ? 'its node needed the room' : 'its node stopped or refused its pod';
  return cause(reason, because, detail);
}

function causeOfDeletion({ isNodeLost, disruption }: PodState): RestartCause | undefined {
  if (isNodeLost) return NODE_LOST;
  return disruption === undefined ? undefined : cause('Evicted', 'the cluster took it off its node', disruption);
}

function unreadyTooLongAt({ container, unready, problem }: PodState, policy: RestartTimers): number | undefined {
  const { revisionSpec, defaultRestartAfter, unhealthySince } = policy;
  const { restartAfter = defaultRestartAfter } = revisionSpec.containers.find(({ name }) => name === container) ?? {};
  if (!restartAfter || !unready || unhealthySince === undefined) return undefined;
  // A new pod would have the same problem, such as an image that cannot be pulled.
  if (unready.isStarting && problem) return undefined;
  // Without the startTimeout, a program that starts slowly would be restarted for ever.
  const patience = Math.max(durationMs(restartAfter), unready.isStarting ? durationMs(revisionSpec.startTimeout) : 0);
  return Math.max(unhealthySince, unready.since) + patience;
}

/** Whether, when and why the pod is replaced: by Kubernetes, which has ended or deleted the pod, or for restartAfter. */
export function restartOf(pod: CachedPod, policy: RestartTimers, now: number): Restart | undefined {
  const { metadata, state } = pod;
  if (!state) return undefined;
  if (metadata.deletionTimestamp) {
    const deletion = now < overdueAt(pod) ? causeOfDeletion(state) : undefined;
    return deletion && { ...deletion, pod, dueAt: now };
  }
  if (state.hasEnded && state.problem) return { ...causeOfEnd(state.problem), pod, dueAt: now };
  const dueAt = unreadyTooLongAt(state, policy);
  if (dueAt === undefined) return undefined;
  return { ...(state.isNodeLost ? NODE_LOST : cause('Unresponsive', 'it stopped answering')), pod, dueAt };
}

/** A crash from which a pod has recovered, if the player had the instance then and the status does not record it yet. */
export function findNewCrash(
  pods: readonly PodState[],
  { startedAt, lastRestart }: InstanceStatus,
): NewRestart | undefined {
  if (!startedAt) return undefined;
  const knownUntil = Math.max(Date.parse(startedAt), lastRestart ? Date.parse(lastRestart.at) : 0);
  const { name, crashedAt } = pods.find((pod) => pod.ready && Date.parse(pod.crashedAt ?? '') > knownUntil) ?? {};
  const { reason, message } = cause('Crashed', 'its program stopped');
  return name && crashedAt ? { record: { at: crashedAt, reason, message, podName: name } } : undefined;
}

/** A restart that the instance's status does not record yet. */
export interface NewRestart {
  readonly record: RestartRecord;
  readonly detail?: string;
}

/** Gives the latest restart as the reason of a report that has no better one. `until` is when that reason lapses. */
export function explainRestart(
  report: WorkloadReport,
  { lastRestart, startedAt, workload }: InstanceStatus,
  newRestart: NewRestart | undefined,
  now: number,
): { report: WorkloadReport; until?: number } {
  const restart = newRestart?.record ?? lastRestart;
  if (!restart || (report.reason !== undefined && report.reason !== 'NotReady')) return { report };
  const at = Date.parse(restart.at);
  const reason = restart.reason as RestartCause['reason'];
  const explained = { ...report, reason, message: restart.message, detail: newRestart?.detail };
  if (report.state === 'Running') {
    // A restart from before the start or the claim has cost the player nothing.
    const isNews = startedAt !== undefined && at >= Date.parse(startedAt) && now < at + NOTICE_MS;
    return isNews ? { report: explained, until: at + NOTICE_MS } : { report };
  }
  const isUnderWay = workload !== undefined && workload.state !== 'Running' && at >= Date.parse(workload.since);
  return { report: newRestart || isUnderWay ? explained : report };
}
