import type { ChallengeInstance, ChallengeTemplate, CheckTarget, NewObject, TemplateSpec } from '@kimo/crd';
import { digestOf, LABELS, newInstance, newInstanceName, SPEC_DEFAULTS } from '@kimo/domain';
import { durationMs, toTimestamp } from '@kimo/primitives';

const REQUEST_COUNT_ANNOTATION = 'kimo.io/check-request-count';
// Covers the margins that the check controller adds to each limit, and a restart of that controller.
const EXPIRY_MARGIN_MS = 5 * 60_000;

export interface TimeLimits {
  /** How long the instance may take to start, and then the solver's pod. */
  readonly startMs: number;
  readonly solveMs: number;
}

export function timeLimitsOf({ startTimeout, check }: TemplateSpec): TimeLimits {
  return {
    startMs: durationMs(startTimeout ?? SPEC_DEFAULTS.startTimeout),
    solveMs: durationMs(check?.timeout ?? SPEC_DEFAULTS.checkTimeout),
  };
}

/**
 * The name of the instance for a template's next check. Two replicas that start the same check pick the same name, so
 * only one succeeds. The name changes with the target and with each result, which makes the old instance unwanted.
 */
export function nextCheckInstanceName({ metadata, status }: ChallengeTemplate, target: CheckTarget): string {
  const digest = digestOf(24, metadata.uid, target.revision, target.solverDigest, status?.check?.finishedAt);
  return newInstanceName(metadata.name, Buffer.from(digest, 'hex'));
}

/** The instance expires, so that the lifecycle controller removes it if no check controller is left to do so. */
export function buildCheckInstance(
  template: ChallengeTemplate,
  target: CheckTarget,
  requestCount: number,
  now: number,
): NewObject<ChallengeInstance> {
  const { startMs, solveMs } = timeLimitsOf(template.spec);
  const notAfter = toTimestamp(now + 2 * startMs + solveMs + EXPIRY_MARGIN_MS);
  const name = nextCheckInstanceName(template, target);
  const { metadata, spec } = newInstance(template, { checkRevision: target.revision, notAfter }, { now, name });
  const labels = { ...metadata.labels, [LABELS.check]: template.metadata.name };
  const annotations = { ...metadata.annotations, [REQUEST_COUNT_ANNOTATION]: String(requestCount) };
  return { metadata: { ...metadata, labels, annotations }, spec };
}

/** How many requests for a check had been made when the instance was created. */
export function requestCountAtStart({ metadata }: ChallengeInstance): number {
  return Number(metadata.annotations?.[REQUEST_COUNT_ANNOTATION]) || 0;
}
