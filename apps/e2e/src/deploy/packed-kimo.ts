import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot, run } from '@kimo/cluster';

/** Installs the output of `npm pack` into `dir`, so that a test fails if the package lacks a file. Gives the command. */
export async function installPackedKimo(dir: string): Promise<string> {
  mkdirSync(dir, { recursive: true });
  await run(['npm', 'pack', '--ignore-scripts', '--pack-destination', dir], { cwd: packageRoot() });
  const archive = join(dir, ...readdirSync(dir));
  await run(['npm', 'install', '--prefix', dir, '--prefer-offline', '--no-audit', archive], { cwd: dir });
  return join(dir, 'node_modules/.bin/kimo');
}
