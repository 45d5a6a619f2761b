import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { Readable, Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify';
import { asSpreadsheetText } from './spreadsheet-text';
import { MACHINE_COLUMNS, type Row, type Table } from './tables';

// The files name players and their addresses.
const PRIVATE = { mode: 0o600 };

/** Streams the items into a CSV file and a JSON Lines file with the same columns, and returns how many there were. */
export async function writeTable<T>(
  dir: string,
  { name, columns }: Table<T>,
  items: Iterable<T> | AsyncIterable<T>,
): Promise<number> {
  let count = 0;
  const rows = Readable.from(items).map((item: T): Row => {
    count++;
    return Object.fromEntries(Object.entries(columns).map(([column, valueOf]) => [column, valueOf(item) ?? null]));
  });
  const csv = stringify({
    columns: Object.keys(columns),
    header: true,
    // Without the byte order mark, Excel does not read the file as UTF-8.
    bom: true,
    record_delimiter: 'windows',
    // In many countries a spreadsheet splits at semicolons too, and would start a new cell inside unquoted text.
    quoted_string: true,
    cast: { string: (text, { column }) => (MACHINE_COLUMNS.has(String(column)) ? text : asSpreadsheetText(text)) },
  });
  const jsonLines = new Transform({
    writableObjectMode: true,
    transform: (row: Row, _encoding, done) => done(null, `${JSON.stringify(row)}\n`),
  });
  await Promise.all([
    pipeline(rows, csv, createWriteStream(join(dir, `${name}.csv`), PRIVATE)),
    pipeline(rows, jsonLines, createWriteStream(join(dir, `${name}.jsonl`), PRIVATE)),
  ]);
  return count;
}
