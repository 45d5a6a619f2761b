import { relative } from 'node:path';
import { isInsideFolder } from '../challenge-files';
import { readBuildContext } from '../dockerfile/build-context';
import { readSmallTextFile } from '../dockerfile/file-tree';
import { predictImage } from '../dockerfile/predict-image';
import { isDistinctive } from '../flags/flag-patterns';
import type { ChallengeModel, ContainerModel, SolverModel } from '../model';

/** Players who get a shell in the challenge could read the solver there. */
function noteCopyInImage(
  { source, build: solver }: SolverModel,
  { container, build, prediction }: ContainerModel,
): void {
  if (!solver || !build || isInsideFolder(build.context, solver.context)) return;
  const files = [...(prediction?.tree.files ?? [])];
  const [path] = files.find(([, { origin }]) => origin && isInsideFolder(origin, solver.context)) ?? [];
  if (path)
    source.note(
      'todo',
      `the image of ${container.name} gets a copy of the solver, such as ${path}, where players may read it: list ${relative(build.context, solver.context)} in that image's .dockerignore`,
    );
}

/** Compose's bind mount of the whole folder becomes `files`, with the solver's folder among them. */
function noteMountedCopy({ source, build }: SolverModel, { container }: ContainerModel): void {
  if (!build || !container.files?.length) return;
  const dockerfile = readBuildContext(build).files.get(`/${relative(build.context, build.dockerfile)}`);
  const text = dockerfile && readSmallTextFile(dockerfile);
  const copy = container.files.find(({ content }) => content !== undefined && content === text);
  if (copy)
    source.note(
      'todo',
      `${container.name} mounts a copy of the solver, such as ${copy.path}, where players may read it: mount only what the challenge needs`,
    );
}

/** Where the flag is part of the challenge's image, a solver that has it passes whether or not the challenge works. */
function noteFlagInSolver({ source, build, builtImage }: SolverModel, flags: readonly string[]): void {
  if (!build) return;
  const image = builtImage ?? predictImage(build, flags);
  const file = image.flags.find(({ flag, kind }) => kind === 'whole' || isDistinctive(flag));
  const holdsFlag = (text: string): boolean => flags.some((flag) => isDistinctive(flag) && text.includes(flag));
  const [variable] = Object.entries(image.env).find(([, value]) => holdsFlag(value)) ?? [];
  const command = [...image.entrypoint, ...image.cmd].some(holdsFlag) ? 'its command' : undefined;
  const place = file?.path ?? (variable && `the variable ${variable}`) ?? command;
  if (place)
    source.note(
      'todo',
      `the solver's image holds the flag in ${place}, and a solver should get it only from the challenge: remove the flag there`,
    );
}

/** Notes a solver that players could read, and a solver that need not solve anything. */
export function noteSolverLeaks({ solver, containers }: ChallengeModel, flags: readonly string[]): void {
  if (!solver) return;
  for (const containerModel of containers) {
    noteCopyInImage(solver, containerModel);
    noteMountedCopy(solver, containerModel);
  }
  noteFlagInSolver(solver, flags);
}
