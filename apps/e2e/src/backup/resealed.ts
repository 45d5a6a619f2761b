import { createHash } from 'node:crypto';

/** Gives the edited text of a backup a right checksum, as a KIMO that wrote that text would have. */
export function resealed(content: string): string {
  const body = content.replace(/[^\n]*\n$/, '');
  return `${body}${JSON.stringify({ sha256: createHash('sha256').update(body).digest('hex') })}\n`;
}
