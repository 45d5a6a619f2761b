/** Replaces control characters, which a terminal would obey. Text such as a team's name comes from players. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

/** Prints a command's result on standard output. */
export function printResult(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

let lastProgress = { text: '', at: 0, onScreen: false };

/** Prints a note, a warning or an error on standard error, which keeps standard output for the result. */
export function printMessage(text: string): void {
  clearProgress();
  process.stderr.write(`${printable(text)}\n`);
}

/** Redraws the progress line on a terminal. If standard error is not a terminal, prints at most one line a second. */
export function showProgress(text: string): void {
  const { isTTY, columns } = process.stderr;
  if (text === lastProgress.text || (!isTTY && Date.now() - lastProgress.at < 1_000)) return;
  if (isTTY) process.stderr.write(`\r\x1b[K${printable(text).slice(0, (columns || 80) - 1)}`);
  else printMessage(text);
  lastProgress = { text, at: Date.now(), onScreen: isTTY };
}

export function clearProgress(): void {
  if (lastProgress.onScreen) process.stderr.write('\r\x1b[K');
  lastProgress.onScreen = false;
}

export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths = rows.reduce<number[]>((most, row) => row.map((cell, at) => Math.max(cell.length, most[at] ?? 0)), []);
  const line = (row: readonly string[]): string =>
    row.map((cell, at) => cell.replaceAll('\n', ' ').padEnd(widths[at] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export function formatCount(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** Two teams may choose the same name, so the id is always shown too. */
export function formatNameAndId(name: string | null | undefined, id: string): string {
  return name && name !== id ? `${name} (${id})` : id;
}
