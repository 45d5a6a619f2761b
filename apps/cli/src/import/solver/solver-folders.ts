import { dirname, resolve } from 'node:path';
import { CliError } from '../../command-line/cli-error';
import { ancestorsOf, findFile, isFolder, isInsideFolder, KIMO_YAML_NAMES, resolveFieldPath } from '../challenge-files';
import { readDocument } from '../read-document';
import { ImportLog } from '../source-field';

/** The folder that `check.image` names in this folder's kimo.yaml, unless that is this folder or one above it. */
function solverFolderNamedIn(folder: string): string[] {
  const file = findFile(folder, KIMO_YAML_NAMES);
  if (!file) return [];
  try {
    const field = readDocument(file, new ImportLog()).get('check').get('image');
    const image = field.text();
    const context = image?.startsWith('.') ? resolve(resolveFieldPath(field, image)) : undefined;
    return context && isFolder(context) && !isInsideFolder(dirname(file), context) ? [context] : [];
  } catch (error) {
    // The challenge's import reports a faulty kimo.yaml.
    if (error instanceof CliError) return [];
    throw error;
  }
}

/** Leaves out each folder that a kimo.yaml, in or above any of these folders, builds as a solver. */
export function withoutSolverFolders(folders: readonly string[]): string[] {
  const solvers = [...new Set(folders.flatMap(ancestorsOf))].flatMap(solverFolderNamedIn);
  return folders.filter((folder) => !solvers.some((solver) => isInsideFolder(folder, solver)));
}
