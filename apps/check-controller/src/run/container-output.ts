import { maskFlags } from '@kimo/domain';

const MAX_BYTES = 1024 * 1024;
// A kubelet sends each line of a log on its own, so 1 MiB of short lines would take it many seconds.
const MAX_LINES = 20_000;
export const OUTPUT_LIMIT = '1 MiB or 20,000 lines';

/** The start of a container's log. */
export interface Output {
  readonly text: string;
  readonly isCutOff: boolean;
}

/** Reads a log, and closes it as soon as it passes the limit. */
export async function readUpToLimit(log: AsyncIterable<Buffer>): Promise<Output> {
  const chunks: Buffer[] = [];
  let [bytes, lines] = [0, 0];
  const isOverLimit = (): boolean => bytes > MAX_BYTES || lines > MAX_LINES;
  for await (const chunk of log) {
    chunks.push(chunk);
    bytes += chunk.length;
    lines += chunk.toString('latin1').split('\n').length - 1;
    if (isOverLimit()) break;
  }
  return { text: Buffer.concat(chunks).toString(), isCutOff: isOverLimit() };
}

/** The end of the output. Flags are masked before the cut, which could otherwise leave a part of one. */
export function maskedTail({ text, isCutOff }: Output, flags: readonly string[], characters: number): string {
  const masked = maskFlags(text, flags);
  // The limit on what is read may itself have cut a flag short.
  const end = isCutOff ? masked.length - Math.max(0, ...flags.map(({ length }) => length)) : masked.length;
  return masked.slice(0, Math.max(0, end)).slice(-characters);
}
