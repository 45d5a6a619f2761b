import { Agent, request, type RequestOptions } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';

export interface HttpResponse {
  readonly status: number;
  readonly body: string;
}

const TIMEOUT_MS = 180_000;
// Longer than the router holds a connection while an instance wakes.
const ATTEMPT_TIMEOUT_MS = 5_000;

/** The idle timeout is shorter than the server's, so that no request is sent on a connection that is closing. */
export const keepAliveAgent = new Agent({ keepAlive: true, timeout: 30_000 });

/** Uses node:http, because fetch would use more CPU than the gateway that is being measured. */
export function sendRequest(url: string, options: RequestOptions, body?: string): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    request(url, options, (response) => {
      let received = '';
      response.setEncoding('utf8').on('error', reject);
      response.on('data', (chunk: string) => (received += chunk));
      response.on('end', () => resolve({ status: response.statusCode ?? 0, body: received }));
    })
      .on('error', reject)
      .end(body);
  });
}

/**
 * Polls until the demo challenge answers. Attempts overlap, so that a dropped packet does not delay the next attempt.
 */
export async function waitForFirstResponse(
  url: string,
  intervalMs: number,
  headers?: RequestOptions['headers'],
): Promise<void> {
  let onAnswer: (answered: true) => void = () => undefined;
  const answer = new Promise<true>((resolve) => (onAnswer = resolve));
  for (const deadline = performance.now() + TIMEOUT_MS; performance.now() < deadline;) {
    sendRequest(url, { headers, agent: false, signal: AbortSignal.timeout(ATTEMPT_TIMEOUT_MS) }).then(
      ({ body }) => body.includes('KIMO demo challenge') && onAnswer(true),
      () => undefined,
    );
    if (await Promise.race([answer, delay(intervalMs, false)])) return;
  }
  throw new Error(`${url} never answered.`);
}
