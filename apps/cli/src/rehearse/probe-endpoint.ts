import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Endpoint } from '@kimo/crd';
import { isRouterError, ROUTER_TICKET_UNAVAILABLE, ROUTER_TICKET_UNKNOWN } from '@kimo/domain';
import { errorMessage } from '@kimo/primitives';
import { openEndpoint } from '../endpoints/open-endpoint';

const PROBE_TIMEOUT_MS = 5_000;
// A router sends its own errors at once. Silence means that a challenge is waiting for input.
const SILENCE_MS = 300;
const MAX_REPLY_BYTES = 2_048;

/** Returns why a player could not connect to the endpoint, or undefined if a player could. UDP cannot be probed. */
export async function probeEndpoint(endpoint: Endpoint): Promise<string | undefined> {
  const { protocol, url } = endpoint;
  if (protocol === 'udp') return undefined;
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  let socket: Socket | undefined;
  try {
    // Players reach a tls port with `ncat --ssl`, which does not check the certificate.
    socket = await openEndpoint(endpoint, signal, protocol === 'tls' ? { rejectUnauthorized: false } : {});
    const problem = await (protocol === 'http' ? probeHttp(socket, url, signal) : probeStream(socket, endpoint));
    return problem && `${url} ${problem}`;
  } catch (error) {
    return `${url}: ${signal.aborted ? 'no answer' : errorMessage(error)}`;
  } finally {
    socket?.destroy();
  }
}

async function probeHttp(socket: Socket, url: string, signal: AbortSignal): Promise<string | undefined> {
  const { host, pathname } = new URL(url);
  const request = get({ createConnection: () => socket, path: pathname, headers: { host } });
  const [response] = (await once(
    request.on('error', () => undefined),
    'response',
    { signal },
  )) as [IncomingMessage];
  const { statusCode = 0 } = response.on('error', () => undefined);
  if (statusCode < 400) return undefined;
  let body = '';
  for await (const chunk of response.setEncoding('latin1')) {
    body += chunk as string;
    if (body.length >= MAX_REPLY_BYTES) break;
  }
  return isRouterError(statusCode, body) ? `answered ${statusCode}` : undefined;
}

/** A router accepts a connection whether or not it has the route, so behind a router only the reply can tell. */
async function probeStream(socket: Socket, { protocol, host, ticket }: Endpoint): Promise<string | undefined> {
  if (protocol !== 'tls' && !ticket) return undefined;
  // An ingress controller that lacks the route answers in HTTP, and only when it is asked.
  if (!ticket) socket.write(`GET / HTTP/1.1\r\nHost: ${host}\r\nConnection: close\r\n\r\n`);
  const { reply, isClosed } = await readUntilSilent(socket);
  if (reply === '') return isClosed ? 'closed the connection without a reply' : undefined;
  if (reply === ROUTER_TICKET_UNKNOWN || reply === ROUTER_TICKET_UNAVAILABLE) return `answered "${reply.trim()}"`;
  const [, status, body = ''] = /^HTTP\/1\.[01] (\d{3}).*?\r\n\r\n(.*)$/s.exec(reply) ?? [];
  return status && isRouterError(Number(status), body) ? `answered ${status}` : undefined;
}

function readUntilSilent(socket: Socket): Promise<{ reply: string; isClosed: boolean }> {
  return new Promise((resolve) => {
    let reply = '';
    const finish = (isClosed: boolean): void => resolve({ reply, isClosed });
    socket.setTimeout(SILENCE_MS, () => finish(false));
    socket.on('data', (chunk: Buffer) => {
      reply += chunk.toString('latin1');
      if (reply.length >= MAX_REPLY_BYTES) finish(false);
    });
    socket.on('end', () => finish(true)).on('error', () => finish(true));
  });
}
