import { until } from './eventually';

export interface SseMessage<T> {
  readonly id?: string;
  readonly event?: string;
  readonly data: T;
}

/** Collects a stream of server-sent events whose data is JSON. */
export class SseReader<T = unknown> {
  readonly messages: SseMessage<T>[] = [];
  /** Resolves when either side has ended the stream. */
  readonly ended: Promise<void>;

  private constructor(
    body: AsyncIterable<string>,
    private readonly closing: AbortController,
  ) {
    // A broken connection is one of the ways in which a stream ends.
    this.ended = this.read(body).catch(() => undefined);
  }

  static async open<T = unknown>(url: string, headers: Record<string, string> = {}): Promise<SseReader<T>> {
    const closing = new AbortController();
    const response = await fetch(url, { headers, signal: closing.signal });
    if (!response.ok || !response.body) throw new Error(`${url} gave ${response.status}: ${await response.text()}`);
    return new SseReader<T>(response.body.pipeThrough(new TextDecoderStream()), closing);
  }

  /** The first message, past or future, that matches. */
  next(matches: (message: SseMessage<T>) => boolean = () => true): Promise<SseMessage<T>> {
    return until(() => this.messages.find(matches));
  }

  close(): void {
    this.closing.abort();
  }

  private async read(body: AsyncIterable<string>): Promise<void> {
    let partial = '';
    for await (const chunk of body) {
      const frames = (partial + chunk).split('\n\n');
      partial = frames.pop() ?? '';
      for (const frame of frames) {
        const field = (name: string): string | undefined => new RegExp(`(?:^|\n)${name}: ([^\n]*)`).exec(frame)?.[1];
        const data = field('data');
        if (data !== undefined)
          this.messages.push({ id: field('id'), event: field('event'), data: JSON.parse(data) as T });
      }
    }
  }
}
