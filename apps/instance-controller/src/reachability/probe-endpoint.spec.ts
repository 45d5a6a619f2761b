import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { type ProbeTarget, isIngressErrorReply, probeEndpoint } from './probe-endpoint';

const reply = (status: number, body = ''): string => `HTTP/1.1 ${status} X\r\nServer: x\r\n\r\n${body}`;

it.each([
  ["Traefik's unknown host", reply(404, '404 page not found\n'), true],
  ["nginx's unknown host", reply(404, '<html><hr><center>nginx</center></html>'), true],
  ["Envoy's unknown host", reply(404), true],
  ['a route with no Service yet', reply(500), true],
  ['a route with no endpoints yet', reply(503, 'no available server\n'), true],
  ['a refused backend', reply(502, 'Bad Gateway'), true],
  ["a challenge's own 404", reply(404, '<pre>Cannot GET /</pre>'), false],
  ["a challenge's own 500", reply(500, 'Traceback (most recent call last)'), false],
  ['a login page', reply(401), false],
  ['a redirect', reply(302), false],
  ['a banner', 'Welcome!\n', false],
])("whether %s is the ingress controller's own", (_, text, expected) => {
  expect(isIngressErrorReply(text)).toBe(expected);
});

describe('a probe', () => {
  const routed = { host: 'web.ctf.test', path: '/a%20b?c', tls: false, speaksHttp: true };

  async function probeServer(
    serve: (socket: Socket, request: string) => void,
    target: Partial<ProbeTarget>,
  ): Promise<boolean> {
    const server = createServer((socket) =>
      socket.on('error', () => undefined).once('data', (data) => serve(socket, String(data))),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { address, port } = server.address() as AddressInfo;
    return probeEndpoint({ address, port, ...target }).finally(() => server.close());
  }

  it('needs only a connection at a NodePort', async () => {
    expect(await probeServer(() => undefined, {})).toBe(true);
  });

  it('asks an ingress controller for the host and the path, in HTTP/1.1', async () => {
    const wanted = 'GET /a%20b?c HTTP/1.1\r\nHost: web.ctf.test\r\n';
    const serve = (socket: Socket, request: string): unknown =>
      socket.end(reply(request.startsWith(wanted) ? 200 : 503));
    expect(await probeServer(serve, { routed })).toBe(true);
    expect(await probeServer(serve, { routed: { ...routed, host: 'other.ctf.test' } })).toBe(false);
  });

  it.each([404, 500])(
    "waits for the body that tells a challenge's %i from the ingress controller's",
    async (status) => {
      const serve = (socket: Socket): unknown =>
        socket.write(reply(status), () => setImmediate(() => socket.end('mine')));
      expect(await probeServer(serve, { routed })).toBe(true);
    },
  );

  it('takes silence for a challenge that waits for input, but not a closed connection', async () => {
    const target = { routed: { ...routed, speaksHttp: false } };
    expect(await probeServer(() => undefined, target)).toBe(true);
    expect(await probeServer((socket) => socket.end(), target)).toBe(false);
  });
});
