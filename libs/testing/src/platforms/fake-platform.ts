import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import PQueue from 'p-queue';
import { freePort } from '@kimo/cluster';

export interface RecordedRequest {
  readonly method: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** A body that is text goes out as an HTML page, any other as JSON. */
export interface FakeResponse {
  readonly status: number;
  readonly body: string | object;
  readonly headers?: Record<string, string>;
}

export const htmlPage = (status: number, title: string): FakeResponse => ({
  status,
  body: `<html><h1>${title}</h1></html>`,
});

/** A fake scoring platform on a loopback port, which can be made to fail as real platforms do. */
export abstract class FakePlatform {
  readonly calls: RecordedRequest[] = [];
  /** Overrides the response to a request, unless it returns undefined. With 'stall' the request is never answered. */
  fault?: (call: RecordedRequest) => FakeResponse | 'stall' | undefined;
  private workers?: { readonly queue: PQueue; readonly msPerRequest: number };
  private port = 0;
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Starts the server at full speed and clears `fault`. After a stop, the server comes back at the same address. */
  async start(): Promise<this> {
    this.port ||= await freePort();
    this.fault = undefined;
    this.workers = undefined;
    if (!this.server.listening) await once(this.server.listen(this.port, '127.0.0.1'), 'listening');
    return this;
  }

  /** Serves requests in order with a few slow workers. As in a real server, a worker also serves an abandoned request. */
  slowDown(workers: number, msPerRequest: number): void {
    this.workers = { queue: new PQueue({ concurrency: workers }), msPerRequest };
  }

  async stop(): Promise<void> {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  protected abstract answer(call: RecordedRequest): FakeResponse;

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url: path = '', headers } = request;
    const call = { method, path, headers, body: await text(request) };
    this.calls.push(call);
    const { workers } = this;
    await workers?.queue.add(async () => this.workers === workers && delay(workers.msPerRequest));
    const answer = this.fault?.(call) ?? this.answer(call);
    if (answer === 'stall') return;
    const isPage = typeof answer.body === 'string';
    response.writeHead(answer.status, { 'content-type': isPage ? 'text/html' : 'application/json', ...answer.headers });
    response.end(isPage ? answer.body : JSON.stringify(answer.body));
  }
}
