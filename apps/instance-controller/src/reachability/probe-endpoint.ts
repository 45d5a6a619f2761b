import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { isRouterError } from '@kimo/domain';

export interface ProbeTarget {
  readonly address: string;
  readonly port: number;
  /** Set for a port behind an ingress controller, which accepts connections whether or not it has the route. */
  readonly routed?: {
    readonly host: string;
    readonly path: string;
    readonly tls: boolean;
    readonly speaksHttp: boolean;
  };
}

// The kernel resends a dropped SYN only after a second, so a new attempt is quicker than waiting.
const CONNECT_TIMEOUT_MS = 700;
const REPLY_TIMEOUT_MS = 1_000;
// An ingress controller sends its own errors at once. Silence means that a challenge is waiting for input.
const SILENCE_MS = 300;
const MAX_REPLY_BYTES = 2_048;

/** Whether a raw HTTP reply is the ingress controller's own, for a host that it does not know or cannot reach. */
export function isIngressErrorReply(reply: string): boolean {
  const [, status, body] = /^HTTP\/1\.[01] (\d{3})(?:.*?\r\n\r\n(.*))?/s.exec(reply) ?? [];
  // A reply that ends within its head has no body to judge, which is not the same as an empty body.
  return isRouterError(Number(status), body ?? reply);
}

function openSocket({ address, port, routed }: ProbeTarget): Socket {
  if (!routed?.tls) return connect({ host: address, port });
  // Nothing secret is sent, and the question is only whether the route exists.
  return connectTls({
    host: address,
    port,
    servername: isIP(routed.host) ? undefined : routed.host,
    rejectUnauthorized: false,
  });
}

/** HTTP/1.1, because Envoy itself answers any 1.0 request with 426. */
function buildRequest({ host, path }: NonNullable<ProbeTarget['routed']>): string {
  const { pathname, search } = new URL(`http://host${path}`);
  return `GET ${pathname}${search} HTTP/1.1\r\nHost: ${host}\r\nUser-Agent: kimo-probe\r\nConnection: close\r\n\r\n`;
}

/** Whether the challenge itself answers at this address. */
export function probeEndpoint(target: ProbeTarget): Promise<boolean> {
  const { routed } = target;
  return new Promise((resolve) => {
    const socket = openSocket(target);
    let reply = '';
    let timer = setTimeout(() => finish(false), CONNECT_TIMEOUT_MS);
    const finish = (answers: boolean): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(answers);
    };
    const finishFromReply = (): void => finish(reply !== '' && !isIngressErrorReply(reply));
    socket.on('error', finishFromReply).on('end', finishFromReply);
    socket.on('data', (chunk: Buffer) => {
      reply += chunk.toString('latin1');
      if (reply.length >= MAX_REPLY_BYTES || !/^HTTP\/1\.[01] (404|500)/.test(reply)) finishFromReply();
    });
    socket.on(routed?.tls ? 'secureConnect' : 'connect', () => {
      if (!routed) return finish(true);
      clearTimeout(timer);
      timer = routed.speaksHttp
        ? setTimeout(finishFromReply, REPLY_TIMEOUT_MS)
        : setTimeout(() => (reply ? finishFromReply() : finish(true)), SILENCE_MS);
      socket.write(buildRequest(routed));
    });
  });
}
