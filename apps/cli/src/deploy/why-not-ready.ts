import { type ChallengeTemplate, currentCondition } from '@kimo/crd';
import { checkTargetOf, currentCheckOf } from '@kimo/domain';

/** Why players do not get the template as it was applied. A gate whose check has no result yet is no fault. */
export function whyNotReady(template: ChallengeTemplate): string | undefined {
  const ready = currentCondition(template, 'Ready');
  const target = checkTargetOf(template);
  if (!target) return ready?.status === 'False' ? ready.message : undefined;
  const check = currentCheckOf(template);
  const isHeldBack = ready?.status === 'False' || template.status?.revision !== target.revision;
  return isHeldBack && check && check.result !== 'Passed' ? ready?.message : undefined;
}
