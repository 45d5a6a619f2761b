import type { KubeObject } from '@kimo/crd';
import { type BackupHeader, readBackup } from './backup-file';

export interface StreamContents {
  readonly messages: number;
  readonly firstSequence: number;
  readonly lastSequence: number;
}

/** All of a backup but its messages, which stay in the file. */
export interface BackupContents {
  readonly file: string;
  readonly header: BackupHeader;
  readonly objects: readonly KubeObject[];
  /** The streams that have messages, by name. */
  readonly streams: ReadonlyMap<string, StreamContents>;
}

/** Reads the whole file, and rejects if any of it is damaged. */
export async function inspectBackup(file: string, signal: AbortSignal): Promise<BackupContents> {
  let header: BackupHeader | undefined;
  const objects: KubeObject[] = [];
  const streams = new Map<string, StreamContents>();
  for await (const record of readBackup(file)) {
    signal.throwIfAborted();
    if ('header' in record) header = record.header;
    else if ('object' in record) objects.push(record.object);
    else if ('message' in record) {
      const { sequence } = record.message;
      const { messages = 0, firstSequence = sequence } = streams.get(record.stream) ?? {};
      streams.set(record.stream, { messages: messages + 1, firstSequence, lastSequence: sequence });
    }
  }
  if (!header) throw new Error(`${file} has no header`);
  return { file, header, objects, streams };
}
