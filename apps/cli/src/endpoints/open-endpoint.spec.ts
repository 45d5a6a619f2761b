import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { openEndpoint } from './open-endpoint';

async function exchange(serve: (socket: Socket) => void, ticket?: string): Promise<string> {
  const server = createServer(serve).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  try {
    const socket = await openEndpoint({ host: 'web.kimo.localhost', port, ticket }, AbortSignal.timeout(30_000));
    return await text(socket.end('hello\n'));
  } finally {
    server.close();
  }
}

const echo = (socket: Socket): void => void socket.pipe(socket);

it('reaches a name under localhost, and sends nothing of its own', async () => {
  expect(await exchange(echo)).toBe('hello\n');
});

it('answers the prompt with the ticket, and keeps the prompt from the caller', async () => {
  expect(await exchange((socket) => socket.write('Ticket: ', () => echo(socket)), 'abc')).toBe('abc\nhello\n');
});

it('says so when the server closes instead of asking for the ticket', async () => {
  await expect(exchange((socket) => socket.end(), 'abc')).rejects.toThrow('before it asked for a ticket');
});
