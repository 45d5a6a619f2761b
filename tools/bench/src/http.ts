import { Agent, request, type RequestOptions } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';

export interface Reply {
  readonly status: number;
  readonly body: string;
}

const GIVE_UP_MS = 180_000;
const ATTEMPT_MS = 2_000;

/** Idle connections close before the server would close them. */
export const keptAlive = new Agent({ keepAlive: true, timeout: 30_000 });

/** node:http, because fetch would take more of the processor than the gateway that it measures. */
export function send(url: string, options: RequestOptions, body?: string): Promise<Reply> {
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

/** Asks until the demo challenge answers. Attempts overlap, so that a dropped packet costs no more than a refusal. */
export async function firstReply(url: string, everyMs: number): Promise<void> {
  let onAnswer: (answered: true) => void = () => undefined;
  const answer = new Promise<true>((resolve) => (onAnswer = resolve));
  for (const deadline = performance.now() + GIVE_UP_MS; performance.now() < deadline;) {
    send(url, { agent: false, signal: AbortSignal.timeout(ATTEMPT_MS) }).then(
      ({ body }) => body.includes('KIMO demo challenge') && onAnswer(true),
      () => undefined,
    );
    if (await Promise.race([answer, delay(everyMs, false)])) return;
  }
  throw new Error(`${url} never answered.`);
}
