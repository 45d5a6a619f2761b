import { Injectable } from '@nestjs/common';
import { Clock } from '@kimo/service';
import type { Client } from '../accept/client';
import { UnroutedClients } from '../accept/unrouted-clients';
import { ConnectionObservers } from '../connection-observer';
import { LIMITS } from '../limits';
import type { DropReason } from '../metrics';
import { oldestOfLargestGroup } from '../oldest-of-largest-group';
import { RouteTable } from '../route-table';
import { RouterConfig } from '../router.config';
import type { Route } from '../routes';
import { CacheVerifier } from '../targets/cache-verifier.service';
import { TargetFinder } from '../targets/target-finder.service';
import { Connection, type ConnectionGroup, type ConnectionOwner } from './connection';
import { hasRoom } from './connection-quota';
import type { DialerServices } from './dialer';
import type { OneWayPipe } from './one-way-pipe';
import { EventLoopBudget } from './event-loop-budget';

/** Every connection that has named an instance, and the limits that they share. */
@Injectable()
export class Connections implements ConnectionOwner {
  size = 0;
  private readonly groups = new Map<string, ConnectionGroup>();
  /** The directions whose receiver takes no bytes, oldest first. */
  private readonly stalled = new Map<OneWayPipe, { readonly connection: Connection; readonly since: number }>();
  private readonly dialerServices: DialerServices;

  constructor(
    table: RouteTable,
    targets: TargetFinder,
    verifier: CacheVerifier,
    private readonly observers: ConnectionObservers,
    private readonly unrouted: UnroutedClients,
    private readonly config: RouterConfig,
    private readonly clock: Clock,
  ) {
    this.dialerServices = { table, targets, verifier, clock };
    table.pods.onChange(({ instanceUid = '' }) => {
      for (const connection of this.ofInstance(instanceUid)) connection.onInstanceChanged();
    });
    table.instances.onChange(({ metadata: { uid }, access }, { before, deleted }) => {
      if (before && before.metadata.uid !== uid) this.endConnectionsOf(before.metadata.uid);
      if (deleted || access === 'closed') return this.endConnectionsOf(uid);
      for (const connection of this.ofInstance(uid)) connection.onInstanceChanged();
    });
  }

  open(client: Client, key: string, route: Route): void {
    const { instance, port } = route;
    const { uid } = instance.metadata;
    const group = this.groups.get(uid) ?? { all: new Set(), budget: new EventLoopBudget(), held: 0 };
    if (!hasRoom(instance, { ofInstance: group.all.size, total: this.size }, this.config))
      return this.refuse(client, 'too_many_connections');
    const listeners = this.observers.listenersFor({ instance, port, client: client.address });
    const connection = new Connection(client, uid, group, listeners, this);
    this.groups.set(uid, group);
    group.all.add(connection);
    this.size++;
    connection.start(key, route, this.dialerServices);
  }

  /** Enforces the deadlines, and returns how many connections are held. */
  sweep(now: number): number {
    for (const { connection, since } of this.stalled.values())
      if (now - since >= LIMITS.stallTimeoutMs) connection.drop('stalled');
    let held = 0;
    for (const group of this.groups.values()) {
      for (const connection of group.all) connection.sweep(now);
      held += group.held;
    }
    return held;
  }

  dropAll(reason: DropReason): void {
    for (const group of this.groups.values()) for (const connection of group.all) connection.drop(reason);
  }

  refuse(client: Client, reason: DropReason): void {
    this.unrouted.refuse(client, reason);
  }

  onStall(connection: Connection, direction: OneWayPipe, isStalled: boolean): void {
    if (!isStalled) return void this.stalled.delete(direction);
    this.stalled.set(direction, { connection, since: this.clock.now() });
    if (this.stalled.size <= LIMITS.maxStalled) return;
    for (const stall of oldestOfLargestGroup(this.stalled.values(), (each) => each.connection.group))
      stall.connection.drop('stalled');
  }

  onClosed(connection: Connection): void {
    const { group, instanceUid } = connection;
    this.size--;
    group.all.delete(connection);
    if (group.all.size === 0) this.groups.delete(instanceUid);
  }

  private ofInstance(uid: string): Iterable<Connection> {
    return this.groups.get(uid)?.all ?? [];
  }

  private endConnectionsOf(uid: string): void {
    for (const connection of this.ofInstance(uid)) connection.onInstanceEnded();
  }
}
