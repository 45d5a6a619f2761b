import { BlockList, isIPv6, type Socket } from 'node:net';
import { TLSSocket, type TLSSocketOptions } from 'node:tls';
import { Injectable } from '@nestjs/common';
import { ROUTER_TICKET_PROMPT } from '@kimo/domain';
import { LIMITS } from '../limits';
import { accepted } from '../metrics';
import { HIGH_WATER_MARK } from '../relay/one-way-pipe';
import { type ListenerName, RouterConfig } from '../router.config';
import { hostKey, ticketKey } from '../routes';
import { CertificateService } from './certificate.service';
import { Client } from './client';
import { parseHttpHost } from './http-host';
import type { Parser } from './parser';
import { parseProxyHeader } from './proxy-header';
import { RouteResolver } from './route-resolver.service';
import { parseTicketLine } from './ticket-line';
import { UnroutedClients } from './unrouted-clients';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');

/** A socket that listens on `::` reports an IPv4 peer as ::ffff:192.0.2.1. */
const withoutIpv6Mapping = (address: string): string =>
  address.startsWith('::ffff:') && address.includes('.') ? address.slice('::ffff:'.length) : address;

// Every socket error is followed by 'close', which is where a connection is cleaned up.
const ignoreError = (): void => undefined;

/** Takes a new connection as far as the host name or the ticket that says which instance it is for. */
@Injectable()
export class HostOrTicketReader {
  private readonly trustedProxies?: BlockList;

  constructor(
    config: RouterConfig,
    private readonly certificate: CertificateService,
    private readonly unrouted: UnroutedClients,
    private readonly resolver: RouteResolver,
  ) {
    for (const cidr of config.proxyProtocolFrom) {
      const [network = '', prefix] = cidr.split('/');
      (this.trustedProxies ??= new BlockList()).addSubnet(network, Number(prefix), familyOf(network));
    }
  }

  accept(socket: Socket, listener: ListenerName): void {
    accepted[listener]++;
    const { remoteAddress, remotePort = 0 } = socket.on('error', ignoreError);
    // The client has already reset the connection.
    if (!remoteAddress) return void socket.destroy();
    const address = withoutIpv6Mapping(remoteAddress);
    const client = new Client(socket, listener, { address, port: remotePort });
    socket.on('close', () => this.unrouted.remove(client));
    this.unrouted.add(client, listener === 'tcp' ? LIMITS.ticketTimeoutMs : LIMITS.headTimeoutMs);
    if (listener === 'tcp') socket.write(ROUTER_TICKET_PROMPT);
    if (!this.trustedProxies?.check(address, familyOf(address))) return this.readName(client);
    client.read(parseProxyHeader, (header) => {
      if (typeof header === 'string') return this.unrouted.drop(client, header);
      client.address = header.value ?? client.address;
      this.readName(client);
    });
  }

  private readName(client: Client): void {
    switch (client.listener) {
      case 'http':
        return this.readKey(client, parseHttpHost, hostKey);
      case 'tcp':
        return this.readKey(client, parseTicketLine, ticketKey);
      case 'https':
        return this.readServerName(client);
    }
  }

  private readKey(client: Client, parse: Parser<string>, keyOf: (name: string) => string): void {
    client.read(parse, (name) => {
      if (typeof name === 'string') this.unrouted.refuse(client, name);
      else this.resolver.resolve(client, keyOf(name.value));
    });
  }

  /** No ALPN protocol is offered, so browsers use HTTP/1.1 and never share a connection between host names. */
  private readServerName(client: Client): void {
    const secureContext = this.certificate.context;
    if (!secureContext) return this.unrouted.drop(client, 'tls');
    if (client.received.length > 0) client.socket.unshift(client.takeReceived());
    const options = { isServer: true, secureContext, highWaterMark: HIGH_WATER_MARK };
    const socket = new TLSSocket(client.socket, options as TLSSocketOptions);
    client.socket = socket;
    const onEarlyEnd = (): void => void socket.destroy();
    socket.on('error', ignoreError).on('end', onEarlyEnd);
    // A TLSSocket that no tls.Server made reports a bad record only by this event, and would go on buffering input.
    socket.once('_tlsError', (error: NodeJS.ErrnoException) =>
      error.code?.startsWith('ERR_SSL') ? this.unrouted.drop(client, 'tls') : socket.destroy(),
    );
    socket.once('secure', () => {
      socket.off('end', onEarlyEnd);
      this.resolver.resolve(client, hostKey(socket.servername || ''));
    });
  }
}
