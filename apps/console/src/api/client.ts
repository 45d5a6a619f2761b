import { problemOf, unreachable } from './problem';

export interface Call {
  readonly body?: object;
  readonly signal?: AbortSignal;
  readonly deadlineMs?: number;
}

export interface List<T> {
  readonly items: readonly T[];
}

const DEADLINE_MS = 30_000;

export const instancePath = (name: string): string => `/instances/${encodeURIComponent(name)}`;

/** The gateway's API, as one caller. It rejects with a Problem. */
export class Client {
  constructor(
    private readonly token: string,
    private readonly onUnauthenticated: (detail: string) => void,
  ) {}

  async send<T>(method: string, path: string, { body, signal, deadlineMs = DEADLINE_MS }: Call = {}): Promise<T> {
    const limit = AbortSignal.any([AbortSignal.timeout(deadlineMs), ...(signal ? [signal] : [])]);
    const response = await this.open(method, path, limit, body);
    try {
      const text = await response.text();
      return (text ? JSON.parse(text) : undefined) as T;
    } catch {
      throw unreachable();
    }
  }

  /** Resolves once the headers of a successful answer are in. */
  async open(method: string, path: string, signal: AbortSignal, body?: object): Promise<Response> {
    const response = await fetch(`api/v1${path}`, {
      method,
      signal,
      // Otherwise the browser queues a second tab's stream behind the first one's.
      cache: 'no-store',
      headers: { authorization: `Bearer ${this.token}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    }).catch(() => Promise.reject(unreachable()));
    if (response.ok) return response;
    const problem = await problemOf(response);
    if (problem.code === 'unauthenticated') this.onUnauthenticated(problem.message);
    throw problem;
  }
}
