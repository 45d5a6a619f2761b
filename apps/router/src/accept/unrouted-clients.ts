import { Injectable } from '@nestjs/common';
import { Clock } from '@kimo/service';
import { LIMITS } from '../limits';
import { dropped, type DropReason } from '../metrics';
import { oldestOfLargestGroup } from '../oldest-of-largest-group';
import { replyFor } from '../replies';
import type { Client } from './client';

// A refused client's input is read only so far as to see a prompt end of it.
const MAX_DISCARDED_BYTES = 64 * 1024;

/** The clients that no instance's limits cover: they have yet to name an instance, or have been refused. */
@Injectable()
export class UnroutedClients {
  private readonly deadlines = new Map<Client, number>();

  constructor(private readonly clock: Clock) {}

  get size(): number {
    return this.deadlines.size;
  }

  /** Closes the client after this time, unless it is removed before. */
  add(client: Client, timeoutMs: number): void {
    this.deadlines.set(client, this.clock.now() + timeoutMs);
    if (this.deadlines.size <= LIMITS.maxUnrouted) return;
    for (const each of oldestOfLargestGroup(this.deadlines.keys(), ({ address }) => address.address))
      this.drop(each, 'too_many_unrouted');
  }

  remove(client: Client): void {
    this.deadlines.delete(client);
  }

  /** Sends the router's own reply, and closes the connection. */
  refuse(client: Client, reason: DropReason): void {
    const { socket } = client;
    if (socket.destroyed) return;
    dropped[reason]++;
    client.takeReceived();
    let discarded = 0;
    socket.on('data', (chunk: Buffer) => (discarded += chunk.length) > MAX_DISCARDED_BYTES && socket.pause());
    socket.resume().end(replyFor(client.listener, reason));
    this.add(client, LIMITS.lingerMs);
  }

  drop(client: Client, reason: DropReason): void {
    // A client that was refused has been counted already.
    if (!client.socket.writableEnded) dropped[reason]++;
    this.remove(client);
    client.socket.destroy();
  }

  dropOverdue(now: number): void {
    for (const [client, deadline] of this.deadlines) if (now >= deadline) this.drop(client, 'timeout');
  }

  dropAll(reason: DropReason): void {
    for (const client of this.deadlines.keys()) this.drop(client, reason);
  }
}
