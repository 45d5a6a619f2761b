import { Injectable } from '@nestjs/common';
import { LIMITS } from '../limits';
import { Connections } from '../relay/connections.service';
import { RouteTable } from '../route-table';
import { isReachable } from '../routed-instance';
import { CacheVerifier } from '../targets/cache-verifier.service';
import type { Client } from './client';
import { UnroutedClients } from './unrouted-clients';

/** Hands a client to the instance that it has named, or refuses it. */
@Injectable()
export class RouteResolver {
  constructor(
    private readonly table: RouteTable,
    private readonly verifier: CacheVerifier,
    private readonly unrouted: UnroutedClients,
    private readonly connections: Connections,
  ) {}

  resolve(client: Client, key: string): void {
    if (!this.tryOpen(client, key)) this.waitForRoute(client, key);
  }

  private tryOpen(client: Client, key: string): boolean {
    const route = this.table.get(key);
    if (!route || !isReachable(route.instance)) return false;
    if (route.port.protocol === 'tls' && client.listener !== 'https') return false;
    this.unrouted.remove(client);
    this.connections.open(client, key, route);
    return true;
  }

  /**
   * A player can learn an address before this replica's watch does. The wait is the same for every name, so that its
   * length does not tell a spare from a made-up name.
   */
  private waitForRoute(client: Client, key: string): void {
    const stopWaiting = (): void => {
      clearTimeout(timer);
      this.table.routeChanges.off(key, retry);
      client.socket.off('close', stopWaiting);
    };
    const retry = (): void => {
      if (client.socket.destroyed || this.tryOpen(client, key)) stopWaiting();
    };
    const timer = setTimeout(() => {
      stopWaiting();
      this.unrouted.refuse(client, 'unknown_name');
    }, LIMITS.unknownNameWaitMs);
    this.table.routeChanges.on(key, retry);
    client.socket.on('close', stopWaiting);
    this.unrouted.add(client, 2 * LIMITS.unknownNameWaitMs);
    const instance = this.table.get(key)?.instance;
    if (instance?.access === 'unclaimed') void this.verifier.readSpare(instance);
  }
}
