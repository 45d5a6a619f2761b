/** A player's connection through the router. */
export interface ConnectionView {
  /** The name of the port. */
  readonly port: string;
  /** The client's IP address. */
  readonly client: string;
  readonly openedAt: string;
  /** Null while the connection is open, or if its router replica died. The byte counts are then 0. */
  readonly closedAt: string | null;
  /** From the client to the instance. */
  readonly bytesIn: number;
  readonly bytesOut: number;
}

/** One page of an instance's connections, oldest first. */
export interface ConnectionPage {
  readonly items: ConnectionView[];
  /** Pass this as `after` to get the next page. Null on the last page. */
  readonly next: string | null;
  /** How many bytes of traffic the instance's capture holds. */
  readonly capturedBytes: number;
  /** What the router saw of this instance and could not keep. */
  readonly dropped: { readonly connections: number; readonly captureBytes: number };
}
