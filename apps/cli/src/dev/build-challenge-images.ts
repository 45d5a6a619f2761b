import type { ImageBuilder } from '../build/image-builder';
import { secretValuesOf } from '../build/mask-build-output';
import type { ImportedChallenge } from '../import/challenge';

export interface BuiltImages {
  /** The ID of each container's built image. */
  readonly built: ReadonlyMap<string, string>;
  readonly imageArchives: Readonly<Record<string, string>>;
}

/** Builds a challenge's images, and saves them into `folder` so that the import can read them. */
export async function buildChallengeImages(
  draft: ImportedChallenge,
  builder: () => Promise<ImageBuilder>,
  folder: string,
): Promise<BuiltImages> {
  const built = new Map<string, string>();
  const imageArchives: Record<string, string> = {};
  for (const build of draft.builds) {
    const id = await (await builder()).build({ ...build, flags: secretValuesOf(draft) });
    built.set(build.container, id);
    imageArchives[build.container] = await (await builder()).save(id, folder);
  }
  return { built, imageArchives };
}
