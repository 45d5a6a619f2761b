import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { selfSignedCertificate } from '@kimo/cluster';
import type { Endpoint } from '@kimo/crd';
import { ROUTER_TICKET_PROMPT, ROUTER_TICKET_UNAVAILABLE, ROUTER_TICKET_UNKNOWN } from '@kimo/domain';
import { probeEndpoint } from './probe-endpoint';

const http = (status: number, body: string): string =>
  `HTTP/1.1 ${status} X\r\nContent-Length: ${body.length}\r\n\r\n${body}`;

/** Probes a server that answers the first bytes with `reply` and closes. Without a reply the server stays silent. */
async function probe(protocol: Endpoint['protocol'], reply?: string, ticket?: string): Promise<string | undefined> {
  const serve = (socket: Socket): void => {
    if (ticket) socket.write(ROUTER_TICKET_PROMPT);
    socket.on('error', () => undefined).once('data', () => reply !== undefined && socket.end(reply));
  };
  const server: Server =
    protocol === 'tls' ? createTlsServer(await selfSignedCertificate(['web.localhost']), serve) : createServer(serve);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [host, { port }] = ['web.localhost', server.address() as AddressInfo];
  const url = `${protocol}://${host}:${port}`;
  return probeEndpoint({ name: 'main', protocol, host, port, url, connect: url, ticket }).finally(() => server.close());
}

it.each<[string, ...Parameters<typeof probe>]>([
  ['answered 404', 'http', http(404, '404 page not found\n')],
  ['answered 404', 'http', http(404, '')],
  ['answered 404', 'http', http(404, '<hr><center>nginx</center>')],
  ['answered 500', 'http', http(500, '')],
  ['answered 503', 'http', http(503, 'no pod')],
  ['socket hang up', 'http', ''],
  ['answered 404', 'tls', http(404, '404 page not found\n')],
  ['without a reply', 'tls', ''],
  [ROUTER_TICKET_UNKNOWN.trim(), 'tcp', ROUTER_TICKET_UNKNOWN, 'ticket'],
  [ROUTER_TICKET_UNAVAILABLE.trim(), 'tcp', ROUTER_TICKET_UNAVAILABLE, 'ticket'],
])("reports '%s' for a router's own reply over %s", async (problem, ...server) => {
  expect(await probe(...server)).toContain(problem);
});

it.each<Parameters<typeof probe>>([
  ['http', http(200, 'hello'), undefined],
  ['http', http(404, 'Try /login'), undefined],
  ['tls', 'Name? ', undefined],
  ['tcp', 'Name? ', 'ticket'],
  ['tcp', undefined, 'ticket'],
])("takes a challenge's own reply over %s, %j, for success", async (...server) => {
  expect(await probe(...server)).toBeUndefined();
});
