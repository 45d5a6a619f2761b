import { existsSync } from 'node:fs';
import { displayPath } from '../../command-line/display-path';
import { SOLVER_BUILD } from '../challenge';
import { isFolder, resolveFieldPath } from '../challenge-files';
import { builtImageName, resolveBuildInputs } from '../image-build';
import type { KimoYamlFiles } from '../kimo-yaml/read';
import { type ChallengeModel, reserveUniqueName } from '../model';
import type { ImportOptions } from '../options';

/** Completes the merged `check`. An image that starts with a dot becomes a build. */
export function withSolver(
  model: ChallengeModel,
  { own, defaults }: KimoYamlFiles,
  { registry }: ImportOptions,
): ChallengeModel {
  const { check, ...spec } = model.spec;
  if (!check) return model;
  const source = [...own.toReversed(), ...defaults]
    .find((file) => file.spec.check?.image)
    ?.source.get('check')
    .get('image');
  if (!source || !check.image) {
    const stated = own.find((file) => file.spec.check)?.source.get('check');
    stated?.fail('must have an image: a folder such as ./solver, or the name of an image');
    // Defaults such as `gate` are for the challenges that have a solver.
    return { ...model, spec };
  }
  const context = resolveFieldPath(source, check.image);
  if (!check.image.startsWith('.')) {
    if (isFolder(context))
      source.note('todo', `this names an image to pull: to build the folder of that name, write ./${check.image}`);
    return { ...model, solver: { source } };
  }
  const inputs = resolveBuildInputs(context);
  if (!isFolder(context)) source.fail(`names the folder ${displayPath(inputs.context)}, which does not exist`);
  if (!existsSync(inputs.dockerfile))
    source.fail(`names the folder ${displayPath(inputs.context)}, which has no Dockerfile`);
  const name = reserveUniqueName('solver', new Set(model.containers.map(({ container }) => container.name)), 63);
  const image = builtImageName(`${model.name}-${name}`, registry);
  return {
    ...model,
    spec: { ...spec, check: { ...check, image } },
    solver: { source, build: { container: SOLVER_BUILD, image, ...inputs } },
  };
}
