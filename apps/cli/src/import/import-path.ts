import { CliError } from '../command-line/cli-error';
import type { ImportedChallenge } from './challenge';
import { redactError } from './flags/redact-flags';
import { predictImages, readBuiltImages } from './inspect-images';
import { whyNothingToHost } from './nothing-to-host';
import type { ImportOptions } from './options';
import { readChallengeModels } from './read-challenges';
import { writeChallenge } from './write-template';

export interface ImportResult {
  /** More than one only if a file holds several documents. */
  readonly challenges: ImportedChallenge[];
  /** Why there is nothing to host. */
  readonly skipped?: string;
}

/** Imports a file, or one challenge's folder. Throws CliError on a fault in the files. */
export async function importPath(path: string, options: ImportOptions): Promise<ImportResult> {
  try {
    const models = await readChallengeModels(path, options);
    const challenges: ImportedChallenge[] = [];
    let skipped: string | undefined;
    for (const model of models) {
      predictImages(model);
      await readBuiltImages(model, options);
      const reason = whyNothingToHost(model);
      if (reason) skipped = reason;
      else challenges.push(writeChallenge(model, options));
    }
    return { challenges, skipped };
  } catch (error) {
    throw redactError(error);
  }
}

/** Imports a challenge's folder again, such as with the images that were built from the first import. */
export async function reimportChallenge(draft: ImportedChallenge, options: ImportOptions): Promise<ImportedChallenge> {
  const { challenges } = await importPath(draft.folder, options);
  const challenge = challenges.find(({ template }) => template.metadata.name === draft.template.metadata.name);
  if (!challenge) throw new CliError('failed', 'Its files changed during the build.');
  return challenge;
}
