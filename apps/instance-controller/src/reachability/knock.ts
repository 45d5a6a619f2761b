import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';

export interface Door {
  readonly address: string;
  readonly port: number;
  /** Set for a port behind a router, which accepts connections whether or not it has the route. */
  readonly routed?: {
    readonly host: string;
    readonly path: string;
    readonly tls: boolean;
    readonly speaksHttp: boolean;
  };
}

// Below the second after which a dropped SYN is sent again.
const CONNECT_MS = 700;
const REPLY_MS = 1_000;
// A router answers for itself at once. Silence means that a challenge is waiting for input.
const SILENCE_MS = 300;
const ENOUGH_BYTES = 2_048;

/** The replies of Traefik, nginx, HAProxy and Envoy for a host that they do not know, or cannot reach. */
export function isRoutersOwn(reply: string): boolean {
  const status = /^HTTP\/1\.[01] (\d{3})/.exec(reply)?.[1];
  // The Gateway API prescribes it for a route whose Service the router has not seen yet.
  if (status === '500') return /\r\n\r\n(Internal Server Error\n?)?$/.test(reply);
  if (status === '404') return /\r\n\r\n(404 page not found\n)?$|<center>nginx<\/center>|default backend/.test(reply);
  return status === '502' || status === '503' || status === '504';
}

function open({ address, port, routed }: Door): Socket {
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
function requestOf({ host, path }: NonNullable<Door['routed']>): string {
  const { pathname, search } = new URL(`http://host${path}`);
  return `GET ${pathname}${search} HTTP/1.1\r\nHost: ${host}\r\nUser-Agent: kimo-probe\r\nConnection: close\r\n\r\n`;
}

/** Whether the challenge itself answers at this address. */
export function knock(door: Door): Promise<boolean> {
  const { routed } = door;
  return new Promise((resolve) => {
    const socket = open(door);
    let reply = '';
    let timer = setTimeout(() => finish(false), CONNECT_MS);
    const finish = (answers: boolean): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(answers);
    };
    const judge = (): void => finish(reply !== '' && !isRoutersOwn(reply));
    socket.on('error', judge).on('end', judge);
    socket.on('data', (chunk: Buffer) => {
      reply += chunk.toString('latin1');
      if (reply.length >= ENOUGH_BYTES || !/^HTTP\/1\.[01] (404|500)/.test(reply)) judge();
    });
    socket.on(routed?.tls ? 'secureConnect' : 'connect', () => {
      if (!routed) return finish(true);
      clearTimeout(timer);
      timer = routed.speaksHttp
        ? setTimeout(judge, REPLY_MS)
        : setTimeout(() => (reply ? judge() : finish(true)), SILENCE_MS);
      socket.write(requestOf(routed));
    });
  });
}
