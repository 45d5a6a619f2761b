import { relative, resolve } from 'node:path';
import { CliError } from '../command-line/cli-error';
import type { ImportedChallenge } from '../import/challenge';
import { findChallengeFolders } from '../import/find-challenges';
import { importPath } from '../import/import-path';
import { DEV_AND_DEPLOY_OPTIONS, type ImportOptions } from '../import/options';

/** The challenge at `root`, or else the only one below it. */
export function findSingleChallengeFolder(root: string): string {
  const [folder, ...others] = findChallengeFolders(root);
  if (!folder)
    throw new CliError(
      'usage',
      `There is no challenge in ${root}. It needs a Dockerfile, a Compose file, a challenge.yaml or a kimo.yaml, and must not be a solver's folder.`,
    );
  if (others.length === 0 || folder === resolve(root)) return folder;
  throw new CliError(
    'usage',
    `${root} holds ${others.length + 1} challenges. Name one, such as: kimo dev ${relative('', folder)}`,
  );
}

export async function importSingleChallenge(folder: string, options: ImportOptions = {}): Promise<ImportedChallenge> {
  const { challenges, skipped } = await importPath(folder, { ...options, ...DEV_AND_DEPLOY_OPTIONS });
  const [challenge, second] = challenges;
  if (!challenge) throw new CliError('failed', `There is nothing to run in ${folder}: ${skipped}`);
  if (second)
    throw new CliError('usage', `${folder} describes several challenges, and kimo dev runs one. Use kimo deploy.`);
  return challenge;
}
