import { CAPTURES, CONNECTIONS, MAX_BATCHES_PER_INSTANCE } from './recordings/recording-wire';
import { ALL_LOG_TAILS, LOG_TAILS_STREAM } from './wire';

/** A stream that drops its oldest messages at a size limit, so that it cannot take the room of events and flag digests. */
export interface CappedStream {
  readonly name: string;
  readonly subjects: readonly string[];
  /** Its part of KIMO_NATS_STORAGE. NATS reserves a stream's max_bytes, so the shares must add up to well under 1. */
  readonly share: number;
  readonly maxMessagesPerSubject?: number;
}

/** JetStreamProvisioner creates each of these, and keeps its messages as long as the events. */
export const CAPPED_STREAMS: readonly CappedStream[] = [
  { name: LOG_TAILS_STREAM, subjects: [ALL_LOG_TAILS], share: 0.1, maxMessagesPerSubject: 1 },
  {
    name: CONNECTIONS.stream,
    subjects: [`${CONNECTIONS.prefix}.*`],
    share: 0.05,
    maxMessagesPerSubject: MAX_BATCHES_PER_INSTANCE,
  },
  { name: CAPTURES.stream, subjects: [`${CAPTURES.prefix}.*`], share: 0.2 },
];

// The capped streams leave this much free, so that they have given way before a write of an event can fail.
const FREE_SHARE = 0.1;
// Limits move in steps, so that a growing event log seldom changes a stream's configuration.
const STEPS = 16;

/**
 * The max_bytes of each capped stream. Each has its share until the other streams need the room, and then all shrink
 * alike. The result is never 0, which NATS would read as no limit.
 */
export function cappedStreamLimits(
  streams: readonly CappedStream[],
  capacityBytes: number,
  uncappedBytes: number,
): Map<string, number> {
  const wantedBytes = capacityBytes * streams.reduce((sum, { share }) => sum + share, 0);
  const roomBytes = capacityBytes * (1 - FREE_SHARE) - uncappedBytes;
  const scale = Math.floor(STEPS * Math.min(1, roomBytes / wantedBytes)) / STEPS;
  return new Map(streams.map(({ name, share }) => [name, Math.max(1, Math.floor(capacityBytes * share * scale))]));
}
