import type { ContainerSpec, PortSpec } from '@kimo/crd';
import { scriptContainer } from '../workloads/containers';

/** Accepts a WebSocket, and sends back its first message, which must be shorter than 126 bytes. See RFC 6455. */
const WEBSOCKET_ECHO = String.raw`
while read -r name value && [ -n "$value" ]; do
  [ "$name" = Sec-WebSocket-Key: ] && key=$(echo "$value" | tr -d '\r')
done
accept=$(printf %s "$key"258EAFA5-E914-47DA-95CA-C5AB0DC85B11 | sha1sum | cut -c1-40 | xxd -r -p | base64)
printf 'HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n' "$accept"
bytes() { dd bs=1 count="$1" 2>/dev/null | od -An -v -tu1; }
set -- $(bytes 6)
length=$(($2 - 128))
shift 2
reply=$(printf 81%02x $length)
for byte in $(bytes $length); do
  reply=$reply$(printf %02x $((byte ^ $1)))
  set -- $2 $3 $4 $1
done
echo $reply | xxd -r -p
cat >/dev/null
`;

/** The file in the pod that takes what a client sends to the port `closer`, after that port has closed its own side. */
export const HEARD_AFTER_CLOSING = '/tmp/heard';

const SERVERS: readonly (Omit<PortSpec, 'containerPort'> & { readonly serve: (port: number) => string })[] = [
  { name: 'http', serve: (port) => `httpd -f -p ${port} -h /www` },
  { name: 'websocket', protocol: 'http', serve: (port) => `nc -ll -p ${port} -e sh /websocket.sh` },
  { name: 'echo-http', protocol: 'http', serve: (port) => `nc -ll -p ${port} -e cat` },
  { name: 'echo-tls', protocol: 'tls', serve: (port) => `nc -ll -p ${port} -e cat` },
  { name: 'echo-tcp', serve: (port) => `nc -ll -p ${port} -e cat` },
  { name: 'counter', serve: (port) => `nc -ll -p ${port} -e wc -c` },
  { name: 'closer', serve: (port) => `while :; do echo bye | nc -l -p ${port} >>${HEARD_AFTER_CLOSING}; done` },
];

export const FIRST_PORT = 8080;

/** A challenge with a port for each kind of client and of traffic, made of BusyBox alone. */
export const MANY_PORTS: ContainerSpec = scriptContainer(
  // The readiness probe tries the first port, so that server starts last.
  `${SERVERS.map(({ serve }, at) => `${serve(FIRST_PORT + at)} &`)
    .reverse()
    .join(' ')} wait`,
  {
    ports: SERVERS.map(({ serve, ...port }, at) => ({ ...port, containerPort: FIRST_PORT + at, expose: true })),
    files: [{ path: '/websocket.sh', content: WEBSOCKET_ECHO }],
  },
);
