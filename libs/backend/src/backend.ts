import { Refusal } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import { toTimestamp } from '@kimo/primitives';
import type { InstanceEvent } from './events';

/** The identity behind a credential. */
export interface Principal {
  readonly player: string;
  readonly team: string;
  readonly admin: boolean;
  /** For people to read. Never used as identity. */
  readonly playerName?: string;
  readonly teamName?: string;
  /** When the credential expires, in epoch milliseconds. KIMO does not reuse this answer from then on. */
  readonly validUntil?: number;
  /** The only templates, and so instances, that exist for this credential. Absent for no such limit. */
  readonly templates?: readonly string[];
  /** The platform vouches for the caller, so no proof of work is asked. */
  readonly skipsProofOfWork?: boolean;
  /** No instance that this credential starts or extends lives past this time, in epoch milliseconds. */
  readonly notAfter?: number;
  /** Replaces the ttl of the template that the caller is starting. The adapter sets this, and a backend cannot. */
  readonly ttl?: string;
}

export function isTemplateInScope({ templates }: Principal, template: string): boolean {
  return templates?.includes(template) ?? true;
}

/** The earlier of an instance's `notAfter` and the caller's. */
export function notAfterFor(caller: Pick<Principal, 'notAfter'>, notAfter: string | undefined): string | undefined {
  const isCallersEarlier =
    caller.notAfter !== undefined && caller.notAfter < (notAfter ? Date.parse(notAfter) : Infinity);
  return isCallersEarlier ? toTimestamp(caller.notAfter) : notAfter;
}

export interface AuthRequest {
  /** The Authorization header, exactly as the player sent it. */
  readonly credential: string;
  /** Present when the player is starting an instance, so that the platform can say whether the template is allowed. */
  readonly template?: { readonly name: string; readonly annotations: Readonly<Record<string, string>> };
}

/** Authenticates players with a scoring platform, and sends it events. See docs/integrators/backends.md. */
export interface Backend {
  /** The value of KIMO_BACKEND that selects this backend. */
  readonly name: string;
  /** Rejects with Declined when the platform will never take this event. Any other error counts as an outage. */
  notify(event: InstanceEvent, signal: AbortSignal): Promise<void>;
  /** Rejects with Unauthenticated, Forbidden or Unavailable. */
  authenticate(request: AuthRequest, signal: AbortSignal): Promise<Principal>;
  /** True if `authenticate` does not ask the platform about each credential, and so needs no queue or grace period. */
  readonly verifiesLocally?: boolean;
  /** Whether the answer of `authenticate` can depend on this template. Without this method, KIMO assumes that it can. */
  restrictsTemplate?(template: NonNullable<AuthRequest['template']>): boolean;
}

/** The platform has said that the credential is not valid. */
export class Unauthenticated extends Refusal {
  constructor(message: string) {
    super('unauthenticated', message);
  }
}

/** The platform knows the player and denies access, for example because of a ban. */
export class Forbidden extends Refusal {
  constructor(message: string) {
    super('forbidden', message);
  }
}

/** The platform denies the player this template, and nothing else. */
export class TemplateForbidden extends Forbidden {}

/** The platform gave no usable answer. */
export class Unavailable extends Refusal {
  constructor(message: string, retryAfterSeconds?: number) {
    super('backend_unavailable', message, { retryAfterSeconds });
  }

  /** Attaches a cause, which is logged and never shown to the caller. */
  because(cause: unknown): this {
    this.cause = cause;
    return this;
  }
}

/** The platform understood an event and refused it. An event that is declined five times in a row is set aside. */
export class Declined extends Error {}

/** The principal of KIMO_ADMIN_TOKEN. The adapter refuses any other credential for which a backend returns this team. */
export const OPERATOR: Principal = { player: 'admin', team: 'kimo:admin', admin: true };

/** The team id of a player without a team is this prefix followed by the player's id. */
export const SOLO_PREFIX = 'user:';

/** Keeps only the `kimo.io/` annotations, because `kubectl apply` copies the whole spec into an annotation of its own. */
export function authTemplateOf({ metadata }: ChallengeTemplate): NonNullable<AuthRequest['template']> {
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([name]) => name.startsWith('kimo.io/'));
  return { name: metadata.name, annotations: Object.fromEntries(annotations) };
}
