/** The limits that no setting changes. docs/organisers/router.md lists them for organisers. */
export const LIMITS = {
  /** From the accept to the end of the first request's head, or of the TLS handshake. */
  headTimeoutMs: 10_000,
  /** Longer, because a person pastes the ticket. */
  ticketTimeoutMs: 60_000,
  /** Twice what Node.js accepts, and as much as nginx does. */
  maxHeadBytes: 32 * 1024,
  maxTicketLineBytes: 256,
  /** Room for the optional fields that cloud load balancers add to a version 2 header. */
  maxProxyHeaderBytes: 4096,
  /** Connections that have not yet named an instance, or that were refused and have not yet closed. */
  maxUnrouted: 2048,
  /** How long a name that cannot be reached waits for the watch. Every refusal of a name takes this long. */
  unknownNameWaitMs: 1_000,
  /** Connections that wait for one instance to start or wake. */
  maxHeldPerInstance: 256,
  /** How long a peer may accept no bytes while the router has bytes for it. */
  stallTimeoutMs: 60_000,
  /** Each stalled direction holds up to 128 KiB. */
  maxStalled: 1024,
  /** How long a connection that one side has closed may carry no bytes. */
  halfClosedTimeoutMs: 300_000,
  /** Closing a socket with unread input resets it, which can discard a last reply. So the client gets time to read. */
  lingerMs: 2_000,
} as const;
