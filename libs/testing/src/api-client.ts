import type { InstanceView } from '@kimo/contracts';
import { SseReader } from './sse-reader';

export interface Reply<T> {
  readonly status: number;
  readonly headers: Headers;
  /** The body, parsed if it is JSON. */
  readonly body: T;
}

type HeaderMap = Record<string, string>;

/** One caller of the gateway or the adapter. Paths are under /api/v1, as in `get('/instances')`. */
export class ApiClient {
  constructor(
    readonly url: string,
    /** Without a token, no Authorization header is sent. */
    readonly token?: string | Promise<string>,
  ) {}

  get<T = unknown>(path: string, headers?: HeaderMap): Promise<Reply<T>> {
    return this.request('GET', path, undefined, headers);
  }

  post<T = unknown>(path: string, body?: unknown, headers?: HeaderMap): Promise<Reply<T>> {
    return this.request('POST', path, body, headers);
  }

  put<T = unknown>(path: string, body: unknown): Promise<Reply<T>> {
    return this.request('PUT', path, body);
  }

  patch<T = unknown>(path: string, body?: unknown, headers?: HeaderMap): Promise<Reply<T>> {
    return this.request('PATCH', path, body, headers);
  }

  delete<T = unknown>(path: string, headers?: HeaderMap): Promise<Reply<T>> {
    return this.request('DELETE', path, undefined, headers);
  }

  /** A string body is sent as it is, anything else as JSON. */
  async request<T = unknown>(method: string, path: string, body?: unknown, headers?: HeaderMap): Promise<Reply<T>> {
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: await this.headers({ ...(body !== undefined && { 'content-type': 'application/json' }), ...headers }),
      body: typeof body === 'string' || body === undefined ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: (isJson ? JSON.parse(text) : text) as T };
  }

  /** Starts an instance and waits until it is Running, or Expiring if its ttl is under a minute. */
  async start(template: string, more: object = {}): Promise<InstanceView> {
    const { status, body } = await this.post<InstanceView>('/instances?wait=120s', { template, ...more });
    if (status > 201 || (body.phase !== 'Running' && body.phase !== 'Expiring')) {
      throw new Error(`${template} did not start: ${status} ${JSON.stringify(body)}`);
    }
    return body;
  }

  async events<T = unknown>(headers?: HeaderMap): Promise<SseReader<T>> {
    return SseReader.open<T>(`${this.url}/api/v1/events`, await this.headers(headers));
  }

  private async headers(more?: HeaderMap): Promise<HeaderMap> {
    return { ...(this.token !== undefined && { authorization: `Bearer ${await this.token}` }), ...more };
  }
}
