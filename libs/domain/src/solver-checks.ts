import type { CheckSpec, KeyRef, TemplateSpec } from '@kimo/crd';
import type { FieldPath } from '@kimo/schema';
import { CONTAINER_CHECKS } from './container-checks';
import { FLAG_PLACEHOLDER, instanceModeOf, revisionSpecOf, SPEC_DEFAULTS } from './revision-spec';
import type { TemplateCheckSettings, TemplateProblem } from './template-problem';

const invalid = (path: FieldPath, message: string): TemplateProblem => ({ reason: 'InvalidCheck', path, message });

function* nothingToSolve(spec: TemplateSpec): Iterable<TemplateProblem> {
  if (!spec.flagSecretRef) yield invalid([], 'needs flagSecretRef, because a solver passes by printing the flag');
  if (!revisionSpecOf(spec).containers.some(({ ports }) => ports.some(({ expose }) => expose)))
    yield invalid([], 'needs a port with expose: true, because a solver can reach nothing else');
}

function* solverGetsFlag(
  { flagSecretRef }: TemplateSpec,
  { env = [], files = [] }: CheckSpec,
): Iterable<TemplateProblem> {
  const message = 'would give the solver the flag, which it must get from the challenge: remove it';
  const isFlag = (ref: KeyRef | undefined): boolean =>
    ref !== undefined && ref.name === flagSecretRef?.name && ref.key === (flagSecretRef.key ?? SPEC_DEFAULTS.flagKey);
  for (const [index, { valueFrom }] of env.entries())
    if (isFlag(valueFrom?.secretKeyRef)) yield invalid(['env', index], message);
  for (const [index, { secretKeyRef, content }] of files.entries())
    if (isFlag(secretKeyRef) || content?.includes(FLAG_PLACEHOLDER)) yield invalid(['files', index], message);
}

/** The solver's fields are a container's, and so are their rules. */
function containerProblems(spec: TemplateSpec, solver: CheckSpec, policy: TemplateCheckSettings): TemplateProblem[] {
  const { containers } = revisionSpecOf({ container: solver });
  const context = { ...policy, containers, earlierContainers: [], mode: instanceModeOf(spec) };
  return containers.flatMap((container) => CONTAINER_CHECKS.flatMap((check) => [...check(container, context)]));
}

/** Why a template's `check` cannot work. */
export function solverProblems(spec: TemplateSpec, policy: TemplateCheckSettings): TemplateProblem[] {
  const { check } = spec;
  if (!check) return [];
  const problems = [...containerProblems(spec, check, policy), ...nothingToSolve(spec), ...solverGetsFlag(spec, check)];
  return problems.map((problem) => ({ ...problem, path: ['check', ...problem.path] }));
}
