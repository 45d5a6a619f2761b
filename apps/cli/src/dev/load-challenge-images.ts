import { createReadStream } from 'node:fs';
import type { NodeImages } from '@kimo/cluster';
import type { ContainerSpec } from '@kimo/crd';
import { type ContainerImages, imagesOf } from '../build/container-images';
import type { ImageBuilder } from '../build/image-builder';
import { CliError } from '../command-line/cli-error';
import { printMessage } from '../command-line/output';
import { fullImageName, imageRepositoryOf } from '../image/image-name';
import type { ImportedChallenge } from '../import/challenge';

export interface ImageSources {
  readonly node: NodeImages;
  readonly builder: () => Promise<ImageBuilder>;
  /** The ID of each container's built image. */
  readonly built: ReadonlyMap<string, string>;
  /** Where image archives are kept. */
  readonly folder: string;
}

/** The tag follows the content, so that a rebuilt image makes a new revision of the template. */
function devImageName(image: string, id: string): string {
  return `${imageRepositoryOf(image)}:dev-${id.slice(0, 12)}`;
}

async function findOrPullImage(builder: ImageBuilder, image: string): Promise<string> {
  const id = (await builder.findImage(image)) ?? (await builder.pull(image));
  if (id) return id;
  throw new CliError(
    'failed',
    `The image ${image} is neither on the node nor in ${builder.name}, and its registry does not offer it. ` +
      `Check its name, run ${builder.name} login, or load it with kimo image load.`,
  );
}

/** Puts the image of every container and of the solver on the node, which cannot pull, and gives the names to run them under. */
export async function loadChallengeImages(
  { template }: ImportedChallenge,
  sources: ImageSources,
): Promise<ContainerImages> {
  const { node, built, folder } = sources;
  const onNode = new Set((await node.list()).map(({ name }) => name));

  async function load(image: string, builtId?: string): Promise<string> {
    if (!builtId && onNode.has(fullImageName(image))) return image;
    const builder = await sources.builder();
    const id = builtId ?? (await findOrPullImage(builder, image));
    const name = devImageName(image, id);
    if (onNode.has(name)) return name;
    printMessage(`Loading ${name}`);
    const archive = await builder.save(id, folder);
    await node.import(() => createReadStream(archive), name);
    onNode.add(name);
    return name;
  }

  const images = new Map<string, Pick<ContainerSpec, 'image' | 'imagePullPolicy'>>();
  for (const { name, image } of imagesOf(template.spec))
    if (image) images.set(name, { image: await load(image, built.get(name)), imagePullPolicy: 'IfNotPresent' });
  return images;
}
