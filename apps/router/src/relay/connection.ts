import type { Socket } from 'node:net';
import type { Client } from '../accept/client';
import type { ConnectionCallbacks } from '../connection-observer';
import { LIMITS } from '../limits';
import { dropped, type DropReason, relayedBytes } from '../metrics';
import type { Route } from '../routes';
import { Dialer, type DialerOwner, type DialerServices } from './dialer';
import { OneWayPipe, type PipeOwner } from './one-way-pipe';
import type { EventLoopBudget } from './event-loop-budget';

// Finds peers that have vanished, and keeps a load balancer from forgetting an idle connection.
const KEEP_ALIVE_MS = 60_000;

/** The connections of one instance. */
export interface ConnectionGroup {
  readonly all: Set<Connection>;
  readonly budget: EventLoopBudget;
  held: number;
}

export interface ConnectionOwner {
  refuse(client: Client, reason: DropReason): void;
  onStall(connection: Connection, direction: OneWayPipe, isStalled: boolean): void;
  onClosed(connection: Connection): void;
}

/** A client's connection to an instance, from the moment that it has named the instance. */
export class Connection implements DialerOwner, PipeOwner {
  readonly budget: EventLoopBudget;
  private dialer?: Dialer;
  private pod?: Socket;
  private inbound?: OneWayPipe;
  private outbound?: OneWayPipe;
  private isHeld = false;
  private isClosed = false;
  /** When a sweep last saw a change in `progress`. */
  private quietSince?: number;
  private progress = -1;

  constructor(
    private readonly client: Client,
    readonly instanceUid: string,
    readonly group: ConnectionGroup,
    private readonly listeners: readonly ConnectionCallbacks[],
    private readonly owner: ConnectionOwner,
  ) {
    this.budget = group.budget;
  }

  start(key: string, route: Route, services: DialerServices): void {
    this.client.socket.on('close', () => this.onClientClosed());
    this.dialer = new Dialer(key, route, services, this);
    this.dialer.dial();
  }

  onInstanceChanged(): void {
    this.dialer?.retryNow();
  }

  /** A connection that is still being dialled finds out by itself, and gets the reply for an unknown name. */
  onInstanceEnded(): void {
    if (this.pod) this.destroy();
    else this.onInstanceChanged();
  }

  drop(reason: DropReason): void {
    if (!this.isClosed) dropped[reason]++;
    this.destroy();
  }

  /** Runs once a second. */
  sweep(now: number): void {
    const { pod, inbound, outbound } = this;
    const client = this.client.socket;
    if (!pod || !inbound || !outbound) return;
    // Most connections end before their first sweep, and are spared these system calls.
    if (this.quietSince === undefined) for (const socket of [client, pod]) socket.setKeepAlive(true, KEEP_ALIVE_MS);
    const isHalfClosed = !client.readable || !pod.readable;
    const isLingering = pod.destroyed && client.writableFinished;
    const progress = inbound.bytes + outbound.bytes + Number(isHalfClosed) + Number(isLingering);
    if (this.quietSince === undefined || progress !== this.progress) this.quietSince = now;
    this.progress = progress;
    if (isLingering && now - this.quietSince >= LIMITS.lingerMs) this.destroy();
    else if (isHalfClosed && now - this.quietSince >= LIMITS.halfClosedTimeoutMs) this.drop('half_closed');
  }

  mayHold(): boolean {
    if (!this.isHeld && this.group.held < LIMITS.maxHeldPerInstance) {
      this.isHeld = true;
      this.group.held++;
    }
    return this.isHeld;
  }

  onConnected(pod: Socket): void {
    this.stopDialing();
    this.pod = pod.on('close', () => this.onPodClosed());
    for (const listener of this.listeners) listener.opened?.();
    this.inbound = new OneWayPipe(this.client.socket, pod, this);
    this.outbound = new OneWayPipe(pod, this.client.socket, this);
    this.inbound.start(this.client.takeReceived());
    this.outbound.start();
  }

  onFailed(reason: DropReason): void {
    this.finish();
    this.owner.refuse(this.client, reason);
  }

  onChunk(direction: OneWayPipe, chunk: Buffer): void {
    if (direction === this.inbound) {
      relayedBytes.in += chunk.length;
      for (const listener of this.listeners) listener.dataIn?.(chunk);
    } else {
      relayedBytes.out += chunk.length;
      for (const listener of this.listeners) listener.dataOut?.(chunk);
    }
  }

  onStall(direction: OneWayPipe, isStalled: boolean): void {
    this.owner.onStall(this, direction, isStalled);
  }

  private onClientClosed(): void {
    if (!this.pod || this.pod.destroyed) this.finish();
    else this.pod.destroySoon();
  }

  /** After a reset by the pod, the client still gets what the pod had sent. */
  private onPodClosed(): void {
    const client = this.client.socket;
    if (client.destroyed) return this.finish();
    if (this.inbound) this.onStall(this.inbound, false);
    if (client.writable) client.end();
  }

  private destroy(): void {
    this.client.socket.destroy();
    this.pod?.destroy();
    this.finish();
  }

  private stopDialing(): void {
    this.dialer?.cancel();
    this.dialer = undefined;
    if (this.isHeld) this.group.held--;
    this.isHeld = false;
  }

  private finish(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.stopDialing();
    if (this.inbound) this.onStall(this.inbound, false);
    if (this.outbound) this.onStall(this.outbound, false);
    this.owner.onClosed(this);
    const counts = { bytesIn: this.inbound?.bytes ?? 0, bytesOut: this.outbound?.bytes ?? 0 };
    for (const listener of this.listeners) listener.closed(counts);
  }
}
