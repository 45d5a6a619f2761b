import type { Principal } from '@kimo/backend';
import type { PowSolution } from '../pow/puzzle';

/** A request to start an instance, from the HTTP API or from a platform's own protocol. */
export interface StartRequest {
  readonly caller: Principal;
  readonly requestId: string;
  readonly template: string;
  /** Whether the platform has allowed the caller to use this template. Admins do not need that. */
  readonly isTemplateAuthorized: boolean;
  /** Admins and platforms are exempt from proof of work. */
  readonly powSolution: PowSolution | 'exempt';

  // Only admins may set these.
  readonly team?: string;
  readonly player?: string;
  readonly preview?: boolean;

  // Only platforms set these.
  readonly ttl?: string;
  readonly notAfter?: string;
  /** The platform's admin starts one instance for everybody. */
  readonly forAllTeams?: boolean;
  /** A flag that the platform chose. */
  readonly flag?: string;
  /** When false, a start that would have to queue is refused instead. */
  readonly queue?: boolean;
  /** When the platform is told that the start has failed. The start must not go through after that. */
  readonly admitBy?: number;
}
