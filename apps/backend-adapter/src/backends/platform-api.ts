import { Unavailable } from '@kimo/backend';

// Far above any account or challenge, and low enough that a wrong URL cannot fill the memory.
const MAX_REPLY_BYTES = 2 * 1024 * 1024;

export type Json = Readonly<Record<string, unknown>>;

export interface PlatformReply {
  readonly path: string;
  readonly status: number;
  readonly headers: Headers;
  /** Nothing unless the body is a JSON object. */
  readonly json?: Json;
}

export function asJson(value: unknown): Json | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Json) : undefined;
}

async function jsonOf({ body }: Response): Promise<Json | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) return undefined;
    chunks.push(chunk);
  }
  try {
    return asJson(JSON.parse(Buffer.concat(chunks).toString()));
  } catch {
    return undefined;
  }
}

/** A platform's HTTP API. Replies hold secrets, so no body or header ever goes into an error. */
export class PlatformApi {
  private readonly base: string;

  constructor(
    private readonly platform: string,
    url: URL,
  ) {
    this.base = url.origin + url.pathname.replace(/\/+$/, '');
  }

  /** A GET, or with a body a POST. It follows no redirect, which would end at a login page that says 200. */
  async call(path: string, sent: Record<string, string>, signal: AbortSignal, body?: Json): Promise<PlatformReply> {
    try {
      const response = await fetch(this.base + path, {
        method: body ? 'POST' : 'GET',
        headers: sent,
        body: body && JSON.stringify(body),
        redirect: 'manual',
        signal,
      });
      return { path, status: response.status, headers: response.headers, json: await jsonOf(response) };
    } catch (error) {
      throw new Unavailable(`${this.platform} does not answer. Try again in a moment.`).because(error);
    }
  }

  /** For a reply that is no verdict on the player. */
  unusable({ path, status, json }: PlatformReply, retryAfterSeconds?: number): Unavailable {
    return new Unavailable(`${this.platform} gave no usable answer. Try again in a moment.`, retryAfterSeconds).because(
      `${path} answered ${status} ${json ? 'with unexpected' : 'without'} JSON`,
    );
  }
}
