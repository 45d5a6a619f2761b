import type { ChallengeTemplate, CheckTarget } from '@kimo/crd';
import { checkTargetOf, currentCheckOf } from '@kimo/domain';
import { durationMs } from '@kimo/primitives';

/** An Error may come from a registry or a full cluster, which mend themselves, so the check is tried again. */
export const RETRY_ERROR_MS = 5 * 60_000;

/** Why a check is run, from the most urgent cause to the least. */
const CAUSES = ['requested', 'changed', 'repeated'] as const;

export interface NextCheck {
  readonly template: ChallengeTemplate;
  readonly target: CheckTarget;
  readonly cause: (typeof CAUSES)[number];
  /** 0 means at once. */
  readonly dueAt: number;
}

/** The template's next check, or undefined if it needs none. */
export function nextCheckOf(template: ChallengeTemplate, requestCount: number): NextCheck | undefined {
  const target = checkTargetOf(template);
  if (!target || template.metadata.deletionTimestamp) return undefined;
  if (requestCount > (template.status?.check?.requestCount ?? 0))
    return { template, target, cause: 'requested', dueAt: 0 };
  const last = currentCheckOf(template);
  if (!last) return { template, target, cause: 'changed', dueAt: 0 };
  const every = template.spec.check?.every;
  const pauseMs = Math.min(every ? durationMs(every) : Infinity, last.result === 'Error' ? RETRY_ERROR_MS : Infinity);
  return pauseMs === Infinity
    ? undefined
    : { template, target, cause: 'repeated', dueAt: Date.parse(last.finishedAt) + pauseMs };
}

export function byUrgency(a: NextCheck, b: NextCheck): number {
  return CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause) || a.dueAt - b.dueAt;
}
