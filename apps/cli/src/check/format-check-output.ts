import { stripVTControlCharacters } from 'node:util';
import { splitLines } from '../instances/read-logs';

function section(title: string, text: string): string[] {
  const lines = splitLines(stripVTControlCharacters(text).replaceAll('\t', '  '));
  return [title, ...lines.map((line) => `  ${line}`)];
}

/** The solver's output and the challenge's log, each under a heading. */
export function formatCheckOutput({ output, challengeLog }: { output?: string; challengeLog?: string }): string[] {
  return [
    ...(output?.trim() ? section("The solver's output:", output) : []),
    ...(challengeLog?.trim() ? section("The challenge's log:", challengeLog) : []),
  ];
}
