// An event's id in the adapter's stream is its sequence number in JetStream, plus an offset. A log that has gone back
// to an older copy uses sequence numbers a second time, so it gets a new offset, and no id is ever used twice.

/** This ConfigMap holds the offsets, outside NATS so that they outlive its storage. It is absent until it is needed. */
export const EVENT_IDS_CONFIG_MAP = 'kimo-event-ids';

/** The offset of the events after a sequence number, up to the next IdOffset. */
export interface IdOffset {
  readonly after: number;
  readonly offset: number;
}

// No log takes this many events in a millisecond, and the ids still have only 15 digits.
const IDS_PER_MS = 100;

export function parseIdOffsets(configMapData: Readonly<Record<string, string>> | undefined): IdOffset[] {
  return JSON.parse(configMapData?.offsets ?? '[]') as IdOffset[];
}

/**
 * Gives the events after a sequence number ids above all that were ever issued. Nothing records the ids that were issued
 * after a backup was taken, so the new ids are derived from the time.
 */
export function withNewOffset(offsets: readonly IdOffset[], after: number, now: number): IdOffset[] {
  return [...offsets.filter((each) => each.after < after), { after, offset: now * IDS_PER_MS - after }];
}

export function eventIdOf(offsets: readonly IdOffset[], sequence: number): number {
  return sequence + (offsets.findLast(({ after }) => after < sequence)?.offset ?? 0);
}

/** The sequence number of the last event whose id is not above this id, or 0 if there is no such event. */
export function sequenceAtId(offsets: readonly IdOffset[], id: number): number {
  const index = offsets.findLastIndex(({ after, offset }) => after + offset <= id);
  return Math.min(id - (offsets[index]?.offset ?? 0), offsets[index + 1]?.after ?? Infinity);
}
