import {
  type AdminTemplateView,
  type ChallengeInstance,
  type ChallengeTemplate,
  claimableFor,
  isLive,
  isSpare,
  lineOf,
  readyRevision,
  templateView,
} from '@kimo/api';

/** Counted here, because the counts in the status are up to a second old. */
export function adminTemplateView(
  template: ChallengeTemplate,
  instances: readonly ChallengeInstance[],
  availability: AdminTemplateView['availability'],
): AdminTemplateView {
  const { spec, status } = template;
  const owned = instances.filter((instance) => isLive(instance) && !isSpare(instance));
  const revision = readyRevision(template);
  return {
    ...templateView(template),
    availability,
    message: status?.message || null,
    revision: status?.revision ?? null,
    instanceCount: owned.length,
    queued: owned.filter(lineOf).length,
    maxInstances: spec.maxInstances || null,
    poolSize: spec.pool?.size ?? 0,
    readySpares: instances.filter((instance) => revision && claimableFor(instance) === revision).length,
    flagMode: spec.flagMode ?? 'static',
  };
}
