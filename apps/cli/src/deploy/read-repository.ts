import type { ImportedChallenge } from '../import/challenge';
import { findAllChallengeFolders } from '../import/find-challenges';
import { importPaths, type PathMessage } from '../import/import-tree';
import type { ImportOptions } from '../import/options';
import { findSets } from './find-sets';
import type { Manifest } from './manifests';
import type { ChallengeReport } from './report';

export interface Repository {
  readonly roots: readonly string[];
  /** Imported from their files alone, before any build. */
  readonly challenges: readonly ImportedChallenge[];
  /** The folders that were skipped, or could not be imported. */
  readonly notImported: readonly ChallengeReport[];
  readonly sets: readonly Manifest[];
}

export async function readRepository(roots: readonly string[], options: ImportOptions): Promise<Repository> {
  const { challenges, skipped, errors } = await importPaths(findAllChallengeFolders(roots), options);
  const reports = (paths: readonly PathMessage[], result: ChallengeReport['result']): ChallengeReport[] =>
    paths.map(({ path, message }) => ({ name: null, folder: path, result, message }));
  const notImported = [...reports(skipped, 'skipped'), ...reports(errors, 'failed')];
  return { roots, challenges, notImported, sets: findSets(roots) };
}
