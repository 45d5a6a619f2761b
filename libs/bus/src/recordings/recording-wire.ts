// The names and encodings of the connection log and the captures. They are stored, so a change needs a migration.
import { digestOf } from '@kimo/domain';

export const CONNECTIONS = { stream: 'KIMO_CONNECTIONS', prefix: 'kimo.connections' } as const;
/** A message holds whole pcapng packet blocks, and its header says how many bytes of traffic are in them. */
export const CAPTURES = { stream: 'KIMO_CAPTURES', prefix: 'kimo.captures' } as const;
export const TRAFFIC_BYTES_HEADER = 'Kimo-Traffic-Bytes';

/** With these two limits, an instance's connections take at most about 15 MB. */
export const MAX_BATCHES_PER_INSTANCE = 2_000;
export const MAX_CONNECTIONS_PER_BATCH = 100;

/** A tuple, because most of a record's size would otherwise be the names of its fields. Times are epoch milliseconds. */
export type ConnectionRecord = readonly [
  /** Counts the writer's connections from 1. A connection that was stored while open is stored again once closed. */
  number: number,
  port: string,
  client: string,
  openedAt: number,
  closedAt: number | null,
  bytesIn: number,
  bytesOut: number,
];

/** A message of the connection log. Readers compare its totals with what is stored, and so learn what was dropped. */
export interface ConnectionBatch {
  /** Identifies one router replica's recording of one instance. */
  readonly writer: string;
  /** All that the writer has seen so far, whether or not it was stored. */
  readonly totals: { readonly connections: number; readonly captureBytes: number };
  readonly connections: readonly ConnectionRecord[];
}

/** The subject has a digest of the name, because a name may hold dots. */
export function recordingSubject({ prefix }: { prefix: string }, instanceName: string): string {
  return `${prefix}.${digestOf(40, 'instance', instanceName)}`;
}
