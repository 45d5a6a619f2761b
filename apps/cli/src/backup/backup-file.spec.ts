import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import { type BackupRecord, readBackup, writeBackup } from './backup-file';

const dir = mkdtempSync(join(tmpdir(), 'kimo-backup-'));
const file = join(dir, 'event.kimo');
const header = { id: 'id', takenAt: '2030-01-01T10:00:00Z', eventLog: { lastSequence: 0, deliveredUpTo: 0 } };
// These are more than one chunk, and hold the characters that some readers take for the end of a line.
const records: BackupRecord[] = Array.from({ length: 2_000 }, (_, at) => ({
  stream: 'KIMO_EVENTS',
  message: { sequence: at + 1, subject: 'kimo.events.a.b', text: `flag{${at}} 王\r\n\u2028\u2029` },
}));

async function read(bytes: Buffer | string): Promise<unknown[]> {
  const copy = join(dir, 'copy');
  writeFileSync(copy, bytes);
  return Readable.from(readBackup(copy))
    .toArray()
    .finally(() => rmSync(copy));
}

let packed: Buffer;
let text: string;

beforeAll(async () => {
  writeFileSync(file, 'an older backup', { mode: 0o644 });
  await writeBackup(file, header, Readable.from(records));
  packed = readFileSync(file);
  text = gunzipSync(packed).toString();
});

afterAll(() => rmSync(dir, { recursive: true }));

it('is private, even in the place of a file that was not', () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

it('reads back what was written, also after it was unpacked', async () => {
  for (const bytes of [packed, text, text.replaceAll('\n', '\r\n')])
    expect(await read(bytes)).toEqual([{ header }, ...records]);
});

it('keeps the last backup, and leaves no other file, when the source fails', async () => {
  async function* failing(): AsyncGenerator<BackupRecord> {
    yield* records;
    throw new Error('the gateway is gone');
  }
  await expect(writeBackup(file, header, failing())).rejects.toThrow('the gateway is gone');
  expect([readdirSync(dir), readFileSync(file).equals(packed)]).toEqual([['event.kimo'], true]);
});

it('refuses a file that is cut short or has a changed byte, wherever that is', async () => {
  // A gzip header has 10 bytes, some of which mean nothing.
  for (const at of [10, 50, packed.length >> 1, packed.length - 9, packed.length - 5, packed.length - 1]) {
    const changed = Buffer.from(packed);
    changed[at] = (changed[at] ?? 0) ^ 0xff;
    for (const bytes of [packed.subarray(0, at), changed])
      await expect(read(bytes)).rejects.toMatchObject({
        code: 'usage',
        message: expect.stringMatching(/damaged or incomplete|not a file that kimo backup wrote/),
      });
  }
});

it.each<[string, () => Buffer | string, string]>([
  ['an empty file', () => '', 'not a file that kimo backup wrote'],
  ['another archive', () => gzipSync('kind: Secret\n'), 'not a file that kimo backup wrote'],
  ['a newer format', () => text.replace('"version":1', '"version":2'), 'from a newer KIMO'],
  ['an edited record', () => gzipSync(text.replace('flag{7}', 'flag{8}')), 'its checksum does not match'],
  ['a missing last line', () => text.replace(/[^\n]*\n$/, ''), 'its end is missing'],
  ['two backups in one file', () => text + text, 'line 2003 is not a record'],
  ['a broken line', () => text.replace('"text":"flag{0}', 'flag{0}'), '(line 2 is not a record)'],
])('refuses %s', async (_, bytes, words) => {
  await expect(read(bytes())).rejects.toThrow(words);
});
