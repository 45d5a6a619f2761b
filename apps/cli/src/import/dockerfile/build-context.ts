import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { errorMessage } from '@kimo/primitives';
import { parseDockerignore } from '../../build/dockerignore';
import { CliError } from '../../command-line/cli-error';
import { readTextFile } from '../../yaml/text-file';
import type { ImageBuild } from '../challenge';
import { FileTree } from './file-tree';

const CHUNK_BYTES = 65_536;

function* readChunks(file: string): Iterable<Buffer> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(descriptor, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } catch (error) {
    throw new CliError('usage', `cannot read ${file}: ${errorMessage(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The regular files that a build can copy. Symbolic links are not followed. */
export function readBuildContext({ context, dockerfile }: ImageBuild): FileTree {
  const ignoreFile = [`${dockerfile}.dockerignore`, join(context, '.dockerignore')].find(existsSync);
  const rules = parseDockerignore(ignoreFile ? readTextFile(ignoreFile) : '');
  const tree = new FileTree();
  const addFolder = (folder: string): void => {
    for (const entry of readdirSync(join(context, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      const isIgnored = rules.isIgnored(path);
      if (entry.isDirectory() && (!isIgnored || rules.hasExceptions)) addFolder(path);
      if (!entry.isFile() || isIgnored) continue;
      const file = join(context, path);
      const mode = statSync(file).mode & 0o7777;
      tree.write(`/${path}`, { owner: 0, group: 0, mode, origin: file, read: () => readChunks(file) });
    }
  };
  if (existsSync(context)) addFolder('');
  return tree;
}
