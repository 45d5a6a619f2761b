import type { WriteFailure } from '@kimo/bus';
import { type HealthIssue, healthIssue, type StorageUsage, type StreamUsage } from '@kimo/contracts';

const LOW_SHARE = 0.8;
// A stream that drops old messages stays just under its limit.
const AT_LIMIT_SHARE = 0.95;

export interface StorageFacts {
  readonly usage: StorageUsage;
  readonly writeFailure?: WriteFailure;
  readonly cappedStreams: readonly string[];
  readonly cappedStreamErrors: ReadonlyMap<string, string>;
}

const formatMib = (bytes: number): string => `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
const namesOf = (streams: readonly StreamUsage[]): string => streams.map(({ name }) => name).join(', ');
const isFilledTo = (share: number, { bytes, maxBytes }: StreamUsage): boolean =>
  maxBytes !== null && bytes >= share * maxBytes;

/** The worst that can be said of the room for events and flag digests. */
function roomIssue({ usage, writeFailure, cappedStreams }: StorageFacts, now: number): HealthIssue | undefined {
  const { usedBytes, capacityBytes, streams } = usage;
  const figures = `JetStream holds ${formatMib(usedBytes)} of ${formatMib(capacityBytes)}.`;
  const remedy = 'Raise the volume, max_file_store and KIMO_NATS_STORAGE, or lower KIMO_EVENT_RETENTION.';
  const isLow = usedBytes >= LOW_SHARE * capacityBytes;
  if (writeFailure) {
    const { isFull, error, lastSuccessAt = now } = writeFailure;
    const refusal = `A write failed: ${error}. New events wait in their instances. ${figures}`;
    // A full server of a NATS cluster gives up its leadership, so that a write gets no answer at all.
    if (!isFull && usedBytes < capacityBytes)
      return healthIssue(
        'storage_unavailable',
        lastSuccessAt,
        'JetStream takes no writes',
        `${refusal} See the log of NATS.`,
      );
    const mismatch = isLow ? '' : ' NATS has less room than KIMO_NATS_STORAGE says, so there was no warning.';
    return healthIssue('storage_full', lastSuccessAt, "JetStream's storage is full", `${refusal}${mismatch} ${remedy}`);
  }
  if (isLow) return healthIssue('storage_low', now, "JetStream's storage is nearly full", `${figures} ${remedy}`);
  const limited = streams.filter((stream) => !cappedStreams.includes(stream.name) && isFilledTo(LOW_SHARE, stream));
  if (limited.length === 0) return undefined;
  const detail = `The max_bytes of ${namesOf(limited)} was not set by KIMO. NATS refuses new messages at that size, so remove the limit.`;
  return healthIssue('storage_low', now, 'a stream is near a size limit that was set by hand', detail);
}

export function findStorageIssues(facts: StorageFacts, now: number): HealthIssue[] {
  const { usage, cappedStreams, cappedStreamErrors } = facts;
  const issues = [roomIssue(facts, now)];
  if (cappedStreamErrors.size > 0) {
    const errors = [...cappedStreamErrors].map(([name, error]) => `${name}: ${error}.`).join(' ');
    const detail = `${errors} Events and flags are not affected. Check that KIMO_NATS_STORAGE is not above max_file_store.`;
    issues.push(healthIssue('stream_missing', now, 'NATS refuses to set up a capped stream', detail));
  }
  const atLimit = usage.streams.filter((each) => cappedStreams.includes(each.name) && isFilledTo(AT_LIMIT_SHARE, each));
  if (atLimit.length > 0) {
    const detail = `The oldest messages of ${namesOf(atLimit)} are dropped early. More storage would keep them.`;
    issues.push(healthIssue('stream_at_limit', now, 'a capped stream is at its size limit', detail));
  }
  return issues.filter((issue) => issue !== undefined);
}
