import { flagDigest, maskFlags } from '@kimo/domain';

const encodedBytesOf = (text: string): number => Buffer.byteLength(JSON.stringify(text));

/**
 * The end of the text, without a partial first line unless that is the only line. `maxBytes` counts the text as JSON,
 * where a control character takes six bytes, because the result has to fit in a NATS message.
 */
export function lastLines(text: string, maxBytes: number): string {
  let tail = text.slice(-maxBytes);
  for (let bytes = encodedBytesOf(tail); tail && bytes > maxBytes; bytes = encodedBytesOf(tail))
    tail = tail.slice(Math.ceil(tail.length * (1 - maxBytes / bytes)));
  if (tail.length === text.length || text[text.length - tail.length - 1] === '\n') return tail;
  return tail.replace(/^[^\n]*\n(?=[^])|^[\udc00-\udfff]/, '');
}

/** The end of a stream, read without holding more than about twice `maxBytes`. */
export async function readEnd(stream: AsyncIterable<Buffer>, maxBytes: number): Promise<string> {
  let chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > 2 * maxBytes) [chunks, bytes] = [[Buffer.concat(chunks).subarray(-maxBytes)], maxBytes];
  }
  return Buffer.concat(chunks).subarray(-maxBytes).toString();
}

export interface KnownFlags {
  readonly flags: readonly string[];
  /** Set if the instance's own Secret is gone, so that its flag may be missing from `flags`. */
  readonly lost?: { readonly digest?: string };
}

/** For a flag that can no longer be read, this hides all text of the form `word{...}`, and any word with its digest. */
export function maskLog(text: string, { flags, lost }: KnownFlags): string {
  const masked = maskFlags(text, flags);
  if (!lost) return masked;
  const withoutBraces = masked.replace(/(?<![\w-])[\w-]+\{[^}\n]*\}?/g, '[flag]');
  if (!lost.digest) return withoutBraces;
  return withoutBraces.replace(/[^\s"'=:,;]{4,}/g, (word) => (flagDigest(word) === lost.digest ? '[flag]' : word));
}
