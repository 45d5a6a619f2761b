import { CIDR_HINT, isCidr } from './cidr';
import type { TemplateSpec } from '@kimo/crd';
import { durationMs } from '@kimo/primitives';
import { type RevisionSpec, revisionSpecOf, instanceModeOf, receivesFlag } from './revision-spec';
import { CONTAINER_CHECKS } from './container-checks';
import { captureSizeInvalid, routerNeeded } from './router-checks';
import { solverProblems } from './solver-checks';
import type { TemplateCheckSettings, TemplateProblem } from './template-problem';

type TemplateCheck = (
  spec: TemplateSpec,
  revisionSpec: RevisionSpec,
  policy: TemplateCheckSettings,
) => Iterable<TemplateProblem>;

function* flagUnusable(
  { flagSecretRef, flagMode }: TemplateSpec,
  { containers }: RevisionSpec,
): Iterable<TemplateProblem> {
  const received = containers.some(receivesFlag);
  if (received && !flagSecretRef) {
    yield {
      reason: 'FlagSecretMissing',
      path: ['flagSecretRef'],
      message: 'is required, because a container asks for the flag',
    };
  }
  if (!received && flagMode === 'perInstance') {
    yield {
      reason: 'FlagNotDelivered',
      path: ['flagMode'],
      message: 'is perInstance, but no container receives the flag: set flag.env or flag.file on one',
    };
  }
}

function* modeMismatch(spec: TemplateSpec): Iterable<TemplateProblem> {
  const reason = 'InvalidMode';
  if (instanceModeOf(spec) !== 'shared') {
    if (spec.shared) yield { reason, path: ['shared'], message: 'needs instanceMode: shared' };
    return;
  }
  if (spec.pool?.size)
    yield { reason, path: ['pool'], message: 'has no use in shared mode: set shared.alwaysOn instead' };
  if (spec.flagMode === 'perInstance')
    yield {
      reason,
      path: ['flagMode'],
      message: 'must be static in shared mode, where every team reads the same flag',
    };
}

function* lifetimeTooShort(_: TemplateSpec, { ttl, maxLifetime }: RevisionSpec): Iterable<TemplateProblem> {
  if (ttl && maxLifetime && durationMs(maxLifetime) < durationMs(ttl)) {
    yield { reason: 'InvalidLifetime', path: ['maxLifetime'], message: `must be at least the ttl, ${ttl}` };
  }
}

function* cidrInvalid({ network }: TemplateSpec): Iterable<TemplateProblem> {
  for (const [index, { cidr }] of (network?.egress ?? []).entries()) {
    if (!isCidr(cidr))
      yield { reason: 'InvalidCidr', path: ['network', 'egress', index, 'cidr'], message: `must be ${CIDR_HINT}` };
  }
}

function* companionUnnamed({ companions = [] }: TemplateSpec): Iterable<TemplateProblem> {
  for (const [index, { name }] of companions.entries()) {
    if (!name) yield { reason: 'InvalidName', path: ['companions', index, 'name'], message: 'is required' };
  }
}

const TEMPLATE_CHECKS: readonly TemplateCheck[] = [
  companionUnnamed,
  flagUnusable,
  modeMismatch,
  lifetimeTooShort,
  cidrInvalid,
  routerNeeded,
  captureSizeInvalid,
];

/**
 * Why a template that fits the schema still cannot work. The template controller checks the Secrets and
 * ConfigMaps that it names apart from this, because that takes reads.
 */
export function templateProblems(spec: TemplateSpec, policy: TemplateCheckSettings): TemplateProblem[] {
  const revisionSpec = revisionSpecOf(spec);
  const containerProblems = revisionSpec.containers.flatMap((container, index) => {
    const context = {
      ...policy,
      containers: revisionSpec.containers,
      earlierContainers: revisionSpec.containers.slice(0, index),
      mode: instanceModeOf(spec),
    };
    const root = index === 0 ? ['container'] : ['companions', index - 1];
    const found = CONTAINER_CHECKS.flatMap((check) => [...check(container, context)]);
    return found.map((problem) => ({ ...problem, path: [...root, ...problem.path] }));
  });
  return [
    ...TEMPLATE_CHECKS.flatMap((check) => [...check(spec, revisionSpec, policy)]),
    ...containerProblems,
    ...solverProblems(spec, policy),
  ];
}
