import { writeFile } from 'node:fs/promises';
import { errorMessage } from '@kimo/primitives';
import { resourceName } from '@kimo/schema';
import type { Command } from 'commander';
import { CliError, EXIT_CODES } from '../command-line/cli-error';
import { collectRepeated, type JsonOption, jsonOption, textParser } from '../command-line/options';
import { printJson, printMessage } from '../command-line/output';
import { renderManifest } from '../yaml/render-manifest';
import { formatNote, isWarning } from './format-note';
import { importTree } from './import-tree';
import type { ImportOptions } from './options';

interface Options extends JsonOption, ImportOptions {
  readonly output?: string;
  readonly force?: boolean;
  readonly strict?: boolean;
}

async function save(file: string, text: string, force = false): Promise<void> {
  await writeFile(file, text, { flag: force ? 'w' : 'wx' }).catch((error: NodeJS.ErrnoException) => {
    throw new CliError(
      'usage',
      error.code === 'EEXIST'
        ? `${file} exists: pass --force to replace it`
        : `cannot write ${file}: ${errorMessage(error)}`,
    );
  });
}

async function runImport(argument: string, options: Options): Promise<void> {
  const { challenges, skipped, errors } = await importTree(argument, options);
  const templates = challenges.map(({ template }) => template);
  const valid = errors.length === 0 && challenges.every((each) => each.valid);
  const notes = challenges.flatMap((each) => each.notes);
  const yaml = templates.map(renderManifest).join('---\n');
  if (options.output) await save(options.output, yaml, options.force);
  const isLossy = notes.some(isWarning);
  if (!valid || (options.strict && isLossy)) process.exitCode = EXIT_CODES.failed;
  if (options.json) return printJson({ valid, templates, notes, skipped, errors });
  if (!options.output) process.stdout.write(yaml);
  for (const note of notes) printMessage(formatNote(note));
  for (const { path, message } of skipped) printMessage(`${path}: skipped: ${message}`);
  for (const { path, message } of errors) printMessage(`${path}: error: ${message}`);
}

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('turn challenges for rCDS, ctfcli, kCTF, Klodd, Compose or Docker into ChallengeTemplates')
    .argument('<path>', 'a file, a folder with one challenge or many, or - for standard input')
    .option('-o, --output <file>', 'write the template here instead of to standard output')
    .option('--force', 'replace the output file if it exists')
    .option('--name <name>', "the template's name (default: the file's own, or its folder's)", textParser(resourceName))
    .option('--like-docker', "use the docker profile: the image's own user, a writable file system and setuid")
    .option('--main <service>', 'Compose: the main container (default: one that publishes a port)')
    .option('--registry <prefix>', 'where the images that are built get pushed')
    .option('--env-file <file>', 'Compose: read variables from here instead of .env (repeatable)', collectRepeated)
    .option('--profile <name>', 'Compose: include the services of this profile (repeatable)', collectRepeated)
    .option('--strict', 'exit with 1 if anything was dropped or is left to do')
    .addOption(jsonOption())
    .action(runImport);
}
