import { childOf, SourceError, withoutLists } from '../yaml/node';
import { parseYaml } from '../yaml/parse';
import { type ComposeOptions, composeDraft } from './compose/project';
import { Entry, type Note, NOTE_KINDS, Reading } from './entry';
import { isKloddChallenge, kloddDraft } from './klodd/challenge';
import { templateOf } from './template';

export interface Conversion {
  readonly templates: object[];
  readonly valid: boolean;
  /** The most pressing come first. */
  readonly notes: Note[];
}

/** Turns a Compose file into a template, or each Klodd Challenge of a file into one. */
export function convert(text: string, file: string, options: ComposeOptions): Conversion {
  const [first, second] = parseYaml(text, file, 'compose');
  if (!first) throw new SourceError({ file, line: 1, column: 1 }, 'the file is empty');
  const reading = new Reading();
  const isManifest = childOf(first, 'apiVersion') !== undefined;
  if (!isManifest && second)
    throw new SourceError(second.place, 'a Compose file must be one document: merge them with docker compose config');

  const documents = isManifest
    ? withoutLists(parseYaml(text, file, 'kubectl')).map((node) => new Entry(node, reading))
    : [];
  const challenges = documents.filter(isKloddChallenge);
  if (isManifest && challenges.length === 0)
    throw new SourceError(
      first.place,
      'this is neither a Compose file nor a Klodd Challenge (apiVersion: klodd.tjcsec.club/v1, kind: Challenge)',
    );
  if (options.name && challenges[1]) challenges[1].fail('is a second Challenge, and --name can name only one');
  for (const other of documents.filter((each) => !challenges.includes(each)))
    other.drop('this document is not a Klodd Challenge');

  const drafts = isManifest
    ? challenges.map((each) => kloddDraft(each, options))
    : [composeDraft(first, reading, options)];
  const imported = drafts.map((draft) => templateOf(draft, options));
  for (const { source } of drafts) source.dropUnread();
  const rank = ({ kind }: Note): number => NOTE_KINDS.indexOf(kind);
  return {
    templates: imported.map(({ manifest }) => manifest),
    valid: imported.every(({ valid }) => valid),
    notes: reading.notes.toSorted((a, b) => rank(a) - rank(b) || a.line - b.line),
  };
}
