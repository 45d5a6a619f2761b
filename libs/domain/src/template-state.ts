import {
  type ChallengeInstance,
  type ChallengeTemplate,
  type CheckStatus,
  type CheckTarget,
  type ConditionUpdate,
  currentCondition,
  type TemplateStatus,
} from '@kimo/crd';
import { isLiveInstance, isPoolSpare } from './instance-state';

/** The revision for new instances, or undefined while the template is not ready or has an unchecked edit. */
export function readyRevision(template: ChallengeTemplate): string | undefined {
  return currentCondition(template, 'Ready')?.status === 'True' ? template.status?.revision : undefined;
}

/** Whether the instance runs another revision than its template's newest. */
export function isOutdated({ status }: ChallengeInstance, template: ChallengeTemplate | undefined): boolean {
  const newest = template?.status?.revision;
  return newest !== undefined && status?.templateRevision !== undefined && status.templateRevision !== newest;
}

/** The revision of a spare that is ready to be claimed, or undefined for any other instance. */
export function claimableRevisionOf(instance: ChallengeInstance): string | undefined {
  return isPoolSpare(instance) && isLiveInstance(instance) && instance.status?.phase === 'Running'
    ? instance.status.templateRevision
    : undefined;
}

/** What a check would run now. Undefined without a solver, and while the spec has a problem or an unvalidated edit. */
export function checkTargetOf(template: ChallengeTemplate): CheckTarget | undefined {
  return currentCondition(template, 'Ready') && template.status?.checkTarget;
}

/** The latest check, if it ran the revision and the solver that the status names as the target. */
export function checkOfTarget({ check, checkTarget }: TemplateStatus): CheckStatus | undefined {
  return checkTarget && check?.revision === checkTarget.revision && check.solverDigest === checkTarget.solverDigest
    ? check
    : undefined;
}

/** The latest check, if it ran the template's newest revision and its present solver. */
export function currentCheckOf(template: ChallengeTemplate): CheckStatus | undefined {
  return checkTargetOf(template) && checkOfTarget(template.status ?? {});
}

export const SOLVABLE_CONDITION = 'Solvable';

/** The Solvable condition of a template that has a solver. */
export function solvableCondition(status: TemplateStatus): ConditionUpdate {
  const check = checkOfTarget(status);
  return {
    type: SOLVABLE_CONDITION,
    isTrue: check?.result === 'Passed',
    reason: check?.result ?? 'NotChecked',
    message: check?.message ?? 'The newest revision has not been checked with this solver yet.',
  };
}
