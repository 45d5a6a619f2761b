/** Players choose their teams' names, and a terminal obeys control characters. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

/** A result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

let lastProgress = { text: '', at: 0, onScreen: false };

/** Anything but a result, on standard error. */
export function say(text: string): void {
  clearProgress();
  process.stderr.write(`${printable(text)}\n`);
}

/** One line that a terminal redraws. A log gets at most one a second. */
export function progress(text: string): void {
  const { isTTY, columns } = process.stderr;
  if (text === lastProgress.text || (!isTTY && Date.now() - lastProgress.at < 1_000)) return;
  if (isTTY) process.stderr.write(`\r\x1b[K${printable(text).slice(0, (columns || 80) - 1)}`);
  else say(text);
  lastProgress = { text, at: Date.now(), onScreen: isTTY };
}

export function clearProgress(): void {
  if (lastProgress.onScreen) process.stderr.write('\r\x1b[K');
  lastProgress.onScreen = false;
}

export function table(rows: readonly (readonly string[])[]): string {
  const widths = rows.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  const line = (row: readonly string[]): string =>
    row.map((cell, at) => cell.replaceAll('\n', ' ').padEnd(widths[at] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
