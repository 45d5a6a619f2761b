import { withArchiveFolder } from '../build/archive-folder';
import { withImages } from '../build/container-images';
import type { ImageBuilder } from '../build/image-builder';
import { secretValuesOf } from '../build/mask-build-output';
import type { ImportedChallenge } from '../import/challenge';
import { reimportChallenge } from '../import/import-path';
import { DEV_AND_DEPLOY_OPTIONS, type ImportOptions } from '../import/options';
import { publishImage } from './publish-image';

export interface PrepareOptions {
  readonly builder: () => Promise<ImageBuilder>;
  readonly registry?: string;
  readonly platform?: string;
  readonly dryRun?: boolean;
}

export interface PreparedChallenge extends ImportedChallenge {
  /** How many images were built and pushed, or in a dry run would be. */
  readonly imagesBuilt: number;
}

export function deployImportOptions({ registry }: Pick<PrepareOptions, 'registry'>): ImportOptions {
  return { ...DEV_AND_DEPLOY_OPTIONS, registry };
}

/** Publishes a challenge's images, and imports it again with what they show and with their digests. */
export async function prepareChallenge(draft: ImportedChallenge, options: PrepareOptions): Promise<PreparedChallenge> {
  if (draft.builds.length === 0) return { ...draft, imagesBuilt: 0 };
  const builder = await options.builder();
  return withArchiveFolder(async (folder) => {
    const images = new Map<string, { image: string }>();
    const imageArchives: Record<string, string> = {};
    let imagesBuilt = 0;
    for (const build of draft.builds) {
      const request = { ...build, platform: options.platform, flags: secretValuesOf(draft) };
      const published = await publishImage(builder, request, options.dryRun);
      if (!published || published.wasBuilt) imagesBuilt++;
      if (!published) continue;
      images.set(build.container, { image: published.pinned });
      imageArchives[build.container] = await builder.save(published.id, folder);
    }
    const challenge = await reimportChallenge(draft, { ...deployImportOptions(options), imageArchives });
    return { ...challenge, template: withImages(challenge.template, images), imagesBuilt };
  });
}
