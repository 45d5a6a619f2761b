import { basename, dirname, relative, resolve } from 'node:path';
import { CliError } from '../command-line/cli-error';
import { flattenKubernetesLists, SourceError } from '../yaml/node';
import { parseYaml } from '../yaml/parse';
import { readFileOrStdin, readTextFile } from '../yaml/text-file';
import { findChallengeFiles, isDockerfile, isFolder, isKimoYaml } from './challenge-files';
import { isComposeFile, readCompose } from './compose/project';
import { findInnerDockerfiles } from './find-challenges';
import { DESCRIPTOR_FORMATS } from './formats';
import { applyKimoYaml, readStandAloneKimoYaml } from './kimo-yaml/apply';
import { readLoneDockerfile } from './lone-dockerfile';
import type { ChallengeModel } from './model';
import type { ImportOptions } from './options';
import { readDocument } from './read-document';
import { withoutSolverFolders } from './solver/solver-folders';
import { ImportLog, SourceField } from './source-field';

const UNKNOWN_FORMAT = 'this is neither a Compose file nor a descriptor of rCDS, ctfcli, kCTF or Klodd';

/** One model for each challenge of a YAML file, and none if the file is in no known format. */
export function parseChallengeModels(
  text: string,
  file: string,
  folder: string,
  options: ImportOptions,
): ChallengeModel[] {
  const [first, second] = parseYaml(text, file, 'compose').map((node) => new SourceField(node, new ImportLog()));
  if (!first) throw new SourceError({ file, line: 1, column: 1 }, 'the file is empty');
  if (isComposeFile(first)) {
    second?.fail('is a second one, and a Compose file must have only one: merge them with docker compose config');
    return [readCompose(first, folder, options)];
  }
  const nodes = flattenKubernetesLists(parseYaml(text, file, 'kubectl'));
  const challenges = nodes.flatMap((node) => {
    const document = new SourceField(node, new ImportLog());
    const format = DESCRIPTOR_FORMATS.find(({ matches }) => matches(document));
    return format ? [{ document, format }] : [];
  });
  if (options.name) challenges[1]?.document.fail('is a second challenge, and --name can name only one');
  const unclaimed = nodes.filter((node) => !challenges.some(({ document }) => document.node === node));
  return challenges.map(({ document, format }, index) => {
    const siblings = index === 0 ? unclaimed.map((node) => new SourceField(node, document.log)) : [];
    const model = format.read(document, { folder, options, siblings });
    for (const sibling of siblings) sibling.dropUnread('this document is not a challenge');
    return model;
  });
}

/** The challenge that the folder's Compose file or Dockerfile describes. */
function readDockerFiles(folder: string, log: ImportLog, options: ImportOptions): ChallengeModel | undefined {
  const { compose, dockerfile } = findChallengeFiles(folder);
  if (compose) return readCompose(readDocument(compose, log), folder, options);
  return dockerfile === undefined ? undefined : readLoneDockerfile(dockerfile, log, folder, options);
}

/** If a descriptor names no container, takes the containers from the folder's Compose file or Dockerfile. */
function withContainersFromDockerFiles(model: ChallengeModel, options: ImportOptions): ChallengeModel {
  const { folder, source, name, containers } = model;
  const { compose } = findChallengeFiles(folder);
  if (containers.length > 0) {
    if (compose)
      source.note('dropped', `${relative(folder, compose)} is not read, because the descriptor says what to run`);
    return model;
  }
  const later = readDockerFiles(folder, source.log, { ...options, name });
  if (!later) return model;
  later.source.dropUnread();
  source.note(
    'assumed',
    `it names no container, so ${relative(folder, later.source.node.position.file)} says what to run`,
  );
  return { ...model, containers: later.containers };
}

function readFolder(path: string, options: ImportOptions): ChallengeModel[] {
  const folder = resolve(path);
  if (withoutSolverFolders([folder]).length === 0)
    throw new CliError('usage', `${path} is a solver, and not a challenge: a kimo.yaml names it in check.image`);
  const { descriptor } = findChallengeFiles(path);
  const described = descriptor ? parseChallengeModels(readTextFile(descriptor), descriptor, folder, options) : [];
  if (described.length > 0) return described.map((model) => withContainersFromDockerFiles(model, options));
  const log = new ImportLog();
  const model = readDockerFiles(folder, log, options) ?? readStandAloneKimoYaml(folder, log, options);
  if (model && descriptor) SourceField.ofFile(descriptor, log).note('dropped', `${UNKNOWN_FORMAT}, so it is not read`);
  if (model) return [model];
  if (descriptor) throw new SourceError({ file: descriptor, line: 1, column: 1 }, UNKNOWN_FORMAT);
  throw new CliError(
    'usage',
    `${path} holds no challenge.yaml, Compose file, Dockerfile or kimo.yaml with container.image`,
  );
}

async function readFile(path: string, options: ImportOptions): Promise<ChallengeModel[]> {
  const { file, text } = await readFileOrStdin(path);
  const folder = resolve(dirname(file));
  if (isKimoYaml(basename(file))) return readFolder(dirname(file), options);
  if (isDockerfile(basename(file))) return [readLoneDockerfile(file, new ImportLog(), folder, options)];
  const models = parseChallengeModels(text, file, folder, options);
  if (models.length === 0) throw new SourceError({ file, line: 1, column: 1 }, UNKNOWN_FORMAT);
  const isDescriptor = findChallengeFiles(folder).descriptor === resolve(file);
  return isDescriptor ? models.map((model) => withContainersFromDockerFiles(model, options)) : models;
}

function noteUnbuiltDockerfiles({ folder, source, containers }: ChallengeModel): void {
  for (const file of findInnerDockerfiles(folder).filter(
    (each) => !containers.some(({ build }) => build?.dockerfile === each),
  ))
    source.note(
      'dropped',
      `no container is built from ${relative(folder, file)}: if that is a challenge of its own, import its folder`,
    );
}

/** The challenges of a file, of standard input (`-`) or of one challenge's folder, with kimo.yaml merged in. */
export async function readChallengeModels(path: string, options: ImportOptions): Promise<ChallengeModel[]> {
  const models = isFolder(path) ? readFolder(path, options) : await readFile(path, options);
  if (path === '-') return models;
  const merged = models.map((model) => applyKimoYaml(model, options));
  if (isFolder(path)) merged.forEach(noteUnbuiltDockerfiles);
  return merged;
}
