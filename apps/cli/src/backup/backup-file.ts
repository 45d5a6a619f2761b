// A backup is JSON Lines in gzip: a header, the Kubernetes objects, the messages of JetStream, and a checksum.
import { createHash, randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { PassThrough, pipeline } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import type { StreamMessage } from '@kimo/contracts';
import type { KubeObject } from '@kimo/crd';
import { errorMessage } from '@kimo/primitives';
import { isObject } from 'class-validator';
import { CliError } from '../command-line/cli-error';

const FORMAT = 'kimo-backup';
/** Raise this when an older KIMO would restore a new file wrongly, and keep reading the older versions. */
const VERSION = 1;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const START_OF_HEADER = `{"format":"${FORMAT}"`;
const WRITE_CHUNK_LENGTH = 64 * 1024;

export interface BackupHeader {
  readonly id: string;
  readonly takenAt: string;
  /** The event log's last sequence number, and the last one up to which every event had been delivered. */
  readonly eventLog: { readonly lastSequence: number; readonly deliveredUpTo: number };
}

export type BackupRecord =
  { readonly object: KubeObject } | { readonly stream: string; readonly message: StreamMessage };

async function* toChunks(header: BackupHeader, records: AsyncIterable<BackupRecord>): AsyncGenerator<string> {
  const hash = createHash('sha256');
  let chunk = `${JSON.stringify({ format: FORMAT, version: VERSION, ...header })}\n`;
  for await (const record of records) {
    chunk += `${JSON.stringify(record)}\n`;
    if (chunk.length < WRITE_CHUNK_LENGTH) continue;
    hash.update(chunk);
    yield chunk;
    chunk = '';
  }
  yield `${chunk}${JSON.stringify({ sha256: hash.update(chunk).digest('hex') })}\n`;
}

/** The file gets its name only once it is whole and on the disk, so a backup that fails leaves the last one in place. */
export async function writeBackup(
  file: string,
  header: BackupHeader,
  records: AsyncIterable<BackupRecord>,
): Promise<void> {
  const partial = `${file}.${randomBytes(4).toString('hex')}.partial`;
  const handle = await open(partial, 'wx', 0o600).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? 'its folder does not exist' : errorMessage(error);
    throw new CliError('usage', `cannot write ${file}: ${cause}`);
  });
  try {
    await writeFile(
      handle,
      pipeline(toChunks(header, records), createGzip(), () => undefined),
    );
    await handle.sync();
    await rename(partial, file);
  } finally {
    await handle.close();
    await rm(partial, { force: true });
  }
}

/** A browser or a file manager may have unpacked the file, which changes nothing in it. */
async function* readLines(file: string): AsyncGenerator<string> {
  const start = Buffer.alloc(START_OF_HEADER.length);
  try {
    const handle = await open(file);
    await handle.read(start).finally(() => handle.close());
  } catch (error) {
    throw new CliError('usage', `cannot read ${file}: ${errorMessage(error)}`);
  }
  const isPacked = start.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC);
  if (!isPacked && start.toString() !== START_OF_HEADER) throw notABackup(file);
  const bytes = createReadStream(file);
  // The pipeline passes an error on to its last stream, where the reader of the lines gets it.
  const text = pipeline(bytes, isPacked ? createGunzip() : new PassThrough(), () => undefined);
  try {
    yield* createInterface({ input: text, crlfDelay: Infinity });
  } catch (error) {
    throw damaged(file, errorMessage(error));
  } finally {
    text.on('error', () => undefined).destroy();
  }
}

const notABackup = (file: string): CliError => new CliError('usage', `${file} is not a file that kimo backup wrote`);
const damaged = (file: string, cause: string): CliError =>
  new CliError('usage', `${file} is damaged or incomplete (${cause}): restore another copy`);

/** The parser's own message is not shown, because it quotes the line, which may hold a secret. */
function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isObject<Record<string, unknown>>(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function parseHeader(file: string, line: string): BackupHeader {
  const { format, version, ...header } = parseLine(line) ?? {};
  if (format !== FORMAT) throw notABackup(file);
  if (typeof version === 'number' && version > VERSION)
    throw new CliError(
      'usage',
      `${file} is from a newer KIMO: its format is version ${version}, and this command reads up to ${VERSION}. ` +
        'Restore it with the release that wrote it, or a later one',
    );
  return header as unknown as BackupHeader;
}

/** Yields the header and then the records. Damage may show only at the end, so read a file once before acting on it. */
export async function* readBackup(file: string): AsyncGenerator<{ header: BackupHeader } | BackupRecord> {
  const hash = createHash('sha256');
  let count = 0;
  let isWhole = false;
  for await (const line of readLines(file)) {
    const value = ++count === 1 ? { header: parseHeader(file, line) } : parseLine(line);
    if (!value || isWhole) throw damaged(file, `line ${count} is not a record`);
    if ('sha256' in value) {
      if (value.sha256 !== hash.digest('hex')) throw damaged(file, 'its checksum does not match');
      isWhole = true;
    } else {
      hash.update(`${line}\n`);
      yield value as { header: BackupHeader } | BackupRecord;
    }
  }
  if (!isWhole) throw damaged(file, 'its end is missing');
}
