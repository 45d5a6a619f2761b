import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { Endpoint } from '@kimo/crd';

export type EndpointAddress = Pick<Endpoint, 'host' | 'port'> & Partial<Pick<Endpoint, 'url' | 'ticket'>>;

/** Browsers and curl take any name under localhost for loopback, and the machine's resolver may not. */
const addressOf = (host: string): string => (host.endsWith('.localhost') ? '127.0.0.1' : host);

/** Resolves once the router has asked for a ticket. The router sends nothing else until it has one. */
async function awaitPrompt(socket: Socket): Promise<void> {
  await once(socket, 'readable');
  if (socket.read() === null) throw new Error('the connection was closed before it asked for a ticket');
}

/**
 * Connects as a player would: with TLS if the URL has it, and sending the ticket if there is one. What is read from or
 * written to the socket afterwards is the challenge's. The signal destroys the socket, also after this has resolved.
 */
export async function openEndpoint(
  { host, port, url = '', ticket }: EndpointAddress,
  signal: AbortSignal,
  tlsOptions: { rejectUnauthorized?: boolean } = {},
): Promise<Socket> {
  const usesTls = /^(https|tls):/.test(url);
  const options = { host: addressOf(host), port, signal };
  const socket = usesTls
    ? connectTls({ ...options, servername: isIP(host) ? undefined : host, ...tlsOptions })
    : connect(options);
  // The caller listens for errors only once it has the socket.
  socket.on('error', () => undefined);
  await once(socket, usesTls ? 'secureConnect' : 'connect');
  if (ticket) {
    await awaitPrompt(socket);
    socket.write(`${ticket}\n`);
  }
  return socket;
}
