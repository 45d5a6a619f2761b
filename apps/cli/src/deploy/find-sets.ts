import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { SET_KIND } from '@kimo/crd';
import { HIDDEN_SET_NAME, UNLISTED_SET_NAME } from '@kimo/domain';
import { formatPath } from '@kimo/schema';
import { CliError } from '../command-line/cli-error';
import { manifestProblems } from '../validate/manifest-problems';
import { childOf, flattenKubernetesLists, toJson } from '../yaml/node';
import { parseYaml } from '../yaml/parse';
import { readTextFile } from '../yaml/text-file';
import { isOutputFolder } from './folder-target';
import type { Manifest } from './manifests';
import { sourceOfFolder, withSource } from './source-annotation';

function manifestFiles(folder: string): string[] {
  if (isOutputFolder(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return manifestFiles(path);
    return /\.(ya?ml|json)$/i.test(entry.name) && statSync(path, { throwIfNoEntry: false })?.isFile() ? [path] : [];
  });
}

function setsIn(file: string): Manifest[] {
  // A repository holds other YAML too, some of it broken on purpose.
  if (!/\bkind["']?\s*:\s*["']?ChallengeSet\b/i.test(legacyHookDecode(readFileSync(file)))) return [];
  const documents = flattenKubernetesLists(parseYaml(readTextFile(file), file, 'kubectl'));
  const sets = documents.filter(
    (each) => String(childOf(each, 'kind')?.value).toLowerCase() === SET_KIND.kind.toLowerCase(),
  );
  return sets.map(toJson).map((set) => {
    const [problem] = manifestProblems(set, { allowedExceptions: [], exposure: 'nodeport' }) ?? [
      { path: ['apiVersion'], message: `must be ${SET_KIND.apiVersion}` },
    ];
    if (problem)
      throw new CliError(
        'failed',
        `${file}: in a ChallengeSet, ${formatPath(problem.path)} ${problem.message}. Nothing was deployed.`,
      );
    const { apiVersion, kind, metadata, spec } = set as Manifest;
    const { name, labels, annotations } = metadata;
    return withSource(
      { apiVersion, kind, metadata: { name, labels, annotations }, spec },
      sourceOfFolder(dirname(file)),
    );
  });
}

/** The ChallengeSets below these folders. An invalid set throws, because without it its challenges would open early. */
export function findSets(roots: readonly string[]): Manifest[] {
  const files = new Map<string, string>(
    [HIDDEN_SET_NAME, UNLISTED_SET_NAME].map((name) => [name, 'kimo deploy itself']),
  );
  return [...new Set(roots.flatMap((root) => manifestFiles(resolve(root))))].sort().flatMap((file) =>
    setsIn(file).map((set) => {
      const { name } = set.metadata;
      if (files.has(name))
        throw new CliError('failed', `The ChallengeSet ${name} is defined by both ${files.get(name)} and ${file}.`);
      files.set(name, file);
      return set;
    }),
  );
}
