import { type ChallengeInstance, type ChallengeTemplate, currentCondition } from '@kimo/crd';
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
