import { createHash } from 'node:crypto';
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Cluster, ensurePrograms, type Program, run } from '@kimo/cluster';

/** Where one of the machine's programs really is. It is installed if it is missing. */
export async function pathOfProgram(program: Program): Promise<string> {
  const env = { PATH: await ensurePrograms([program]) };
  return realpathSync((await run(['sh', '-c', `command -v ${program}`], { env })).trim());
}

/** Gives every node an image of one layer. `files` are arguments of tar, and `dir` takes temporary files. */
export async function importImage(
  cluster: Cluster,
  dir: string,
  image: string,
  files: readonly string[],
): Promise<void> {
  await run(['tar', '--dereference', '--hard-dereference', '-cf', 'layer.tar', ...files], { cwd: dir });
  const layer = createHash('sha256').update(readFileSync(join(dir, 'layer.tar')));
  const config = {
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    os: 'linux',
    rootfs: { type: 'layers', diff_ids: [`sha256:${layer.digest('hex')}`] },
  };
  const manifest = [{ Config: 'config.json', RepoTags: [image], Layers: ['layer.tar'] }];
  writeFileSync(join(dir, 'config.json'), JSON.stringify(config));
  writeFileSync(join(dir, 'manifest.json'), JSON.stringify(manifest));
  await run(['tar', '-cf', 'image.tar', 'manifest.json', 'config.json', 'layer.tar'], { cwd: dir });
  await cluster.importImage(join(dir, 'image.tar'));
}
