import { Unavailable } from '@kimo/backend';
import { asJsonObject, type JsonObject } from '../json-object';

// This is far above the size of any account or challenge, and low enough that a wrong URL cannot fill the memory.
const MAX_RESPONSE_BYTES = 2 * 1024 * 1024;

export interface PlatformResponse {
  readonly path: string;
  readonly status: number;
  readonly headers: Headers;
  /** The cookies that the response sets, as the value of a Cookie header. */
  readonly cookie: string;
  /** Empty for a body above the limit. */
  readonly text: string;
  /** The body, if it is a JSON object. */
  readonly json?: JsonObject;
}

async function readBody({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MAX_RESPONSE_BYTES) return '';
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function parseJson(text: string): JsonObject | undefined {
  try {
    return asJsonObject(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** A client for a platform's HTTP API. Responses hold secrets, so no body or header is ever put into an error. */
export class PlatformApi {
  private readonly base: string;

  constructor(
    private readonly platform: string,
    url: URL,
  ) {
    this.base = url.origin + url.pathname.replace(/\/+$/, '');
  }

  /** Sends a GET, or a POST if there is a body. Redirects are not followed, as they may end at a login page's 200. */
  async request(
    path: string,
    headers: Record<string, string>,
    signal: AbortSignal,
    body?: JsonObject,
  ): Promise<PlatformResponse> {
    try {
      const response = await fetch(this.base + path, {
        method: body ? 'POST' : 'GET',
        headers,
        body: body && JSON.stringify(body),
        redirect: 'manual',
        signal,
      });
      const text = await readBody(response);
      const cookie = response.headers
        .getSetCookie()
        .map((line) => line.split(';', 1)[0])
        .join('; ');
      return { path, status: response.status, headers: response.headers, cookie, text, json: parseJson(text) };
    } catch (error) {
      throw new Unavailable(`${this.platform} does not answer. Try again in a moment.`).because(error);
    }
  }

  /** Creates the error for a response that neither accepts nor refuses the player. */
  unexpectedResponse({ path, status, json }: PlatformResponse, retryAfterSeconds?: number): Unavailable {
    return new Unavailable(`${this.platform} gave no usable answer. Try again in a moment.`, retryAfterSeconds).because(
      `${path} answered ${status} ${json ? 'with unexpected' : 'without'} JSON`,
    );
  }
}
