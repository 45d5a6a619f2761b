import type { Socket, SocketConstructorOpts } from 'node:net';
import { backoffMs } from '@kimo/primitives';
import type { Clock } from '@kimo/service';
import { type DropReason, podConnections } from '../metrics';
import type { RouteTable } from '../route-table';
import type { Route } from '../routes';
import type { CacheVerifier } from '../targets/cache-verifier.service';
import type { Target, TargetFinder } from '../targets/target-finder.service';
import { HIGH_WATER_MARK } from './one-way-pipe';
import { createSocketWithSharedBuffer } from './shared-read-buffer';

// Less than the second after which the kernel repeats a SYN, when the address may have gone to another pod.
const CONNECT_TIMEOUT_MS = 500;
const REDIAL = { firstMs: 10, maxMs: 100 };
// A change in the caches ends a wait sooner. Only a delayed watch, or the deadline, needs this timer.
const RECHECK_MS = 1_000;
const SOCKET_OPTIONS = { allowHalfOpen: true, highWaterMark: HIGH_WATER_MARK } as SocketConstructorOpts;

export interface DialerServices {
  readonly table: RouteTable;
  readonly targets: TargetFinder;
  readonly verifier: CacheVerifier;
  readonly clock: Clock;
}

export interface DialerOwner {
  /** Asked each time that the connection has to wait for its instance. */
  mayHold(): boolean;
  onConnected(pod: Socket): void;
  onFailed(reason: DropReason): void;
}

/** Opens one connection to a route's instance, and keeps trying while the instance starts, resets or wakes. */
export class Dialer {
  private readonly startedAt: number;
  private readonly instanceUid: string;
  private failures = 0;
  private timer?: NodeJS.Timeout;
  private connecting?: Socket;
  private isWaiting = false;
  private isCancelled = false;

  constructor(
    private readonly key: string,
    route: Route,
    private readonly services: DialerServices,
    private readonly owner: DialerOwner,
  ) {
    this.startedAt = services.clock.now();
    this.instanceUid = route.instance.metadata.uid;
  }

  dial(): void {
    if (this.isCancelled) return;
    const { table, targets, verifier, clock } = this.services;
    const now = clock.now();
    const route = table.get(this.key);
    if (route?.instance.metadata.uid !== this.instanceUid) return this.owner.onFailed('unknown_name');
    if (now - this.startedAt > route.startTimeoutMs) return this.owner.onFailed('start_timeout');
    if (now - this.startedAt >= RECHECK_MS) verifier.refresh(route.instance, now);
    const target = targets.find(route, now);
    switch (target.do) {
      case 'connect':
        return this.connect(target);
      case 'confirm':
        return void target.confirmed.then(() => this.dial());
      case 'hold':
        return this.wait(RECHECK_MS);
    }
  }

  /** Ends a wait early, because the instance or one of its pods has changed. */
  retryNow(): void {
    if (!this.isWaiting) return;
    this.isWaiting = false;
    clearTimeout(this.timer);
    this.dial();
  }

  cancel(): void {
    this.isCancelled = true;
    clearTimeout(this.timer);
    this.connecting?.destroy();
  }

  private wait(ms: number): void {
    if (!this.owner.mayHold()) return this.owner.onFailed('too_many_connections');
    this.isWaiting = true;
    this.timer = setTimeout(() => this.retryNow(), ms);
  }

  private connect({ host, port, via }: Extract<Target, { do: 'connect' }>): void {
    const socket = createSocketWithSharedBuffer(SOCKET_OPTIONS);
    const fail = (): void => {
      // After the connect, an error is followed by 'close', which the owner handles.
      if (this.connecting !== socket || this.isCancelled) return;
      this.connecting = undefined;
      clearTimeout(this.timer);
      socket.destroy();
      this.wait(backoffMs(++this.failures, REDIAL));
    };
    this.connecting = socket;
    this.timer = setTimeout(fail, CONNECT_TIMEOUT_MS);
    socket.on('error', fail).connect(port, host, () => {
      this.connecting = undefined;
      clearTimeout(this.timer);
      podConnections[via]++;
      this.owner.onConnected(socket.setNoDelay(true));
    });
  }
}
