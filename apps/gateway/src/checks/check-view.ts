import type { CheckView } from '@kimo/contracts';
import { type ChallengeInstance, type ChallengeTemplate, currentCondition } from '@kimo/crd';
import { checkTargetOf, currentCheckOf, isCheckInstance } from '@kimo/domain';

/** Null for a template with no solver. `instances` are those of the template. */
export function checkView(template: ChallengeTemplate, instances: readonly ChallengeInstance[]): CheckView | null {
  const { spec, status } = template;
  if (!spec.check) return null;
  const ready = currentCondition(template, 'Ready');
  const last = status?.check;
  return {
    gate: spec.check.gate ?? false,
    running: instances.some((instance) => isCheckInstance(instance) && !instance.metadata.deletionTimestamp),
    problem: ready?.status === 'False' && !checkTargetOf(template) ? (ready.message ?? '') : null,
    last: last
      ? {
          result: last.result,
          reason: last.reason ?? null,
          message: last.message,
          revision: last.revision,
          finishedAt: last.finishedAt,
          outdated: currentCheckOf(template) === undefined,
          requestCount: last.requestCount ?? 0,
        }
      : null,
  };
}
