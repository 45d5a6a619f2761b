import { existsSync } from 'node:fs';
import { readImageArchive } from '../image/read-image-archive';
import { SOLVER_BUILD } from './challenge';
import { predictImage } from './dockerfile/predict-image';
import { flagsToSearch } from './flags/find-flags';
import { type ChallengeModel, imageBuildOf } from './model';
import type { ImportOptions } from './options';

/** Gives each container that is built what its Dockerfile says of its image. */
export function predictImages({ containers }: ChallengeModel): void {
  for (const containerModel of containers) {
    const build = imageBuildOf(containerModel);
    if (build && existsSync(build.dockerfile))
      containerModel.image = containerModel.prediction = predictImage(build, [], containerModel.namedUser?.name);
  }
}

/** Replaces the predictions with the contents of the built images, where there are any. */
export async function readBuiltImages(model: ChallengeModel, options: ImportOptions): Promise<void> {
  const archives = new Map(Object.entries(options.imageArchives ?? {}));
  const flags = archives.size > 0 ? flagsToSearch(model) : [];
  for (const containerModel of model.containers) {
    const archive = archives.get(containerModel.container.name);
    if (archive) containerModel.image = await readImageArchive(archive, flags, containerModel.namedUser?.name);
  }
  const solverArchive = archives.get(SOLVER_BUILD);
  if (model.solver && solverArchive) model.solver.builtImage = await readImageArchive(solverArchive, flags);
}
