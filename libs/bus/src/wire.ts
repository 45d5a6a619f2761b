// The names and encodings that services agree on. They are stored in JetStream, so a change needs a migration.
import { headers, type MsgHdrs, NatsError } from 'nats';
import { type InstanceEvent, instanceUidOf, Unavailable } from '@kimo/backend';
import type { ProblemCode, RefusalDetails } from '@kimo/contracts';
import { digestOf, teamDigest } from '@kimo/domain';

export const STREAM = 'KIMO_EVENTS';
export const ALL_EVENTS = 'kimo.events.>';
export const CONSUMER = 'delivery';
export const LOG_TAILS_STREAM = 'KIMO_LOGS';
export const ALL_LOG_TAILS = 'kimo.logs.*';
export const BUCKETS = {
  cursors: 'kimo-cursors',
  undelivered: 'kimo-undelivered',
  flags: 'kimo-flags',
  sharedFlags: 'kimo-shared-flags',
  captureSizes: 'kimo-capture-sizes',
  revokedFlags: 'kimo-revoked-flags',
  signIns: 'kimo-sign-ins',
  health: 'kimo-health',
} as const;
export const HEADERS = { requestId: 'Kimo-Request-Id', previous: 'Kimo-Previous' } as const;
export const JETSTREAM_ERRORS = {
  // The account's limit, the server's limit, and no room to reserve a stream's max_bytes.
  full: [10002, 10023, 10047],
  noConsumer: [10014],
  noMessage: [10037],
  noStream: [10059],
  // From NATS 2.11, a replicated stream answers 10164 while another write to the subject is being committed.
  wrongLastSequence: [10071, 10164],
} as const;

export type BusReply =
  { value: unknown } | { refusal: { code: ProblemCode; message: string; details: RefusalDetails } };

export function teamSubject(team: string | null, instanceUid = '*'): string {
  return `kimo.events.${team === null ? 'shared' : teamDigest(team)}.${instanceUid}`;
}

export function subjectOf(event: InstanceEvent): string {
  return teamSubject(event.data.team, instanceUidOf(event));
}

/** An instance's name may hold dots, and a name from a URL may hold anything. */
export function logTailSubject(instanceName: string): string {
  return `kimo.logs.${digestOf(32, instanceName)}`;
}

export function headersOf(values: Readonly<Record<string, string | undefined>>): MsgHdrs {
  const result = headers();
  // A request id can come from an annotation, where anything may be written.
  for (const [name, value] of Object.entries(values))
    if (value) result.set(name, value.replace(/[^\w.-]/g, '').slice(0, 64));
  return result;
}

/** Turns a NATS error, such as a timeout or a missing stream, into Unavailable, so that the caller gets 503, not 500. */
export function throwAsUnavailable(error: unknown): never {
  if (!(error instanceof NatsError)) throw error;
  throw new Unavailable('The message bus does not answer. Try again in a moment.').because(error);
}

export function isJetStreamError(error: unknown, codes: readonly number[]): boolean {
  return error instanceof NatsError && codes.some((code) => code === error.api_error?.err_code);
}
