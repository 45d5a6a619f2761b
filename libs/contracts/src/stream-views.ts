// JetStream's content as `kimo backup`, `kimo restore` and `kimo export` copy it through the gateway.

/** A page of messages is about this large as JSON, so that it fits in one NATS message and through a proxy. */
export const STREAM_PAGE_BYTES = 512 * 1024;

export interface StreamView {
  readonly name: string;
  /** Set on the streams that the `kimo` command has to tell from the rest. */
  readonly role?: 'events' | 'sharedFlags' | 'connections';
  readonly messages: number;
  readonly lastSequence: number;
}

export interface StreamList {
  /** The challenges' namespace of this install. */
  readonly namespace: string;
  /** Every event up to this sequence number has been delivered or set aside. */
  readonly deliveredUpTo: number;
  /** The event log comes last. */
  readonly items: StreamView[];
}

export interface StreamMessage {
  readonly sequence: number;
  readonly subject: string;
  readonly headers?: Record<string, string>;
  /** The content, if it is valid UTF-8. */
  readonly text?: string;
  /** Any other content. */
  readonly base64?: string;
}

export interface StreamPage {
  readonly items: StreamMessage[];
  readonly more: boolean;
}
