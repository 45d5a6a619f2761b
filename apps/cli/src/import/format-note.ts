import { displayPath } from '../command-line/display-path';
import { formatPosition } from '../yaml/node';
import type { Note } from './source-field';

/** One line for a terminal, which starts with the position so that editors can jump to it. */
export function formatNote({ kind, path, message, file, ...position }: Note): string {
  return `${formatPosition({ ...position, file: displayPath(file) })}: ${kind}: ${path && `${path}: `}${message}`;
}

/** Whether the note says that something is left to do, or was left out. */
export function isWarning({ kind }: Note): boolean {
  return kind === 'todo' || kind === 'dropped';
}
