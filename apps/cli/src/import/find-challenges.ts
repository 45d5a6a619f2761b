import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { errorMessage } from '@kimo/primitives';
import { CliError } from '../command-line/cli-error';
import { findChallengeFiles, findFile, isFolder, isGenericFolder, KIMO_YAML_NAMES } from './challenge-files';
import { readDocument } from './read-document';
import { withoutSolverFolders } from './solver/solver-folders';
import { ImportLog } from './source-field';

/** Folders whose Dockerfile is for players or for the solver, and is not what the event hosts. */
const NOT_HOSTED = /^(attachments?|handouts?|solutions?|solvers?|solve|write-?ups?|exploits?|healthcheck)$/i;

function subfoldersOf(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((each) => each.isDirectory() && !each.name.startsWith('.') && each.name !== 'node_modules')
      .map(({ name }) => name);
  } catch (error) {
    throw new CliError('usage', `cannot read ${folder}: ${errorMessage(error)}`);
  }
}

function hasStandAloneKimoYaml(folder: string): boolean {
  const file = findFile(folder, KIMO_YAML_NAMES);
  try {
    return file !== undefined && readDocument(file, new ImportLog()).get('container').get('image').isSet;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    // The folder's import then reports the fault, and the search for the other challenges goes on.
    return true;
  }
}

/**
 * Below a challenge, a Dockerfile is one of that challenge's parts. So is a Compose file, unless the outer folder has
 * no descriptor: that may be a repository's root with a Compose file for its scoreboard.
 */
type RequiredFile = 'any' | 'compose' | 'descriptor';

function search(folder: string, needed: RequiredFile): string[] {
  const subfolders = subfoldersOf(folder);
  const { descriptor, compose, dockerfile } = findChallengeFiles(folder);
  const isDescribed = descriptor !== undefined || hasStandAloneKimoYaml(folder);
  const isChallenge =
    isDescribed || (needed !== 'descriptor' && compose !== undefined) || (needed === 'any' && dockerfile !== undefined);
  const neededIn = (name: string): RequiredFile => {
    if (isDescribed || NOT_HOSTED.test(name) || (isChallenge && isGenericFolder(name))) return 'descriptor';
    return isChallenge ? 'compose' : needed;
  };
  // Beside a Compose file, src/challenge.yaml is a file of that challenge's program.
  const isOwnSource = (each: string): boolean =>
    isChallenge &&
    compose !== undefined &&
    [compose, each].every((path) => dirname(path) === folder) &&
    isGenericFolder(each);
  const below = subfolders
    .flatMap((name) => search(join(folder, name), neededIn(name)))
    .filter((each) => !isOwnSource(each));
  return isChallenge ? [folder, ...below] : below;
}

/** Every challenge at or below the root, as sorted absolute paths. */
export function findChallengeFolders(root: string): string[] {
  if (!existsSync(root)) throw new CliError('usage', `cannot read ${root}: there is no such folder`);
  if (!isFolder(root)) throw new CliError('usage', `${root} is a file. Name its folder instead: ${dirname(root)}`);
  return withoutSolverFolders(search(resolve(root), 'any')).sort();
}

/** Every challenge at or below any of the roots. One root may be the solver of a challenge below another. */
export function findAllChallengeFolders(roots: readonly string[]): string[] {
  return withoutSolverFolders([...new Set(roots.flatMap(findChallengeFolders))]);
}

/** The Dockerfiles below a challenge that are taken for its parts, and not for challenges of their own. */
export function findInnerDockerfiles(folder: string): string[] {
  const challenges = search(folder, 'any');
  const inner = subfoldersOf(folder)
    .filter((name) => !NOT_HOSTED.test(name))
    .flatMap((name) => search(join(folder, name), 'any'));
  return withoutSolverFolders(inner)
    .filter((each) => !challenges.includes(each))
    .flatMap((each) => findChallengeFiles(each).dockerfile ?? []);
}
