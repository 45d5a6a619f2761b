import { Injectable, Module } from '@nestjs/common';
import type { Protocol } from '@kimo/crd';
import type { RoutedInstance } from './routed-instance';

export interface SocketAddress {
  readonly address: string;
  readonly port: number;
}

/** A connection whose host name or ticket belongs to an instance that players may reach. */
export interface ConnectionInfo {
  /** The instance as it was when the connection named it. */
  readonly instance: RoutedInstance;
  readonly port: { readonly name: string; readonly protocol: Protocol; readonly containerPort: number };
  /** The player's address: from the PROXY protocol header, if a trusted load balancer sent one. */
  readonly client: SocketAddress;
}

/** Counted without TLS, the PROXY protocol header and the ticket's line. "In" is from the client to the pod. */
export interface ByteCounts {
  readonly bytesIn: number;
  readonly bytesOut: number;
}

/** Follows one connection. Every method runs on the data path, so it must return at once and never throw. */
export interface ConnectionCallbacks {
  /** The pod has accepted the connection. Never called for a connection that ends while it is held. */
  opened?(): void;
  /** Bytes from the client. The router reuses the chunk's memory, so a listener copies what it keeps. */
  dataIn?(chunk: Buffer): void;
  /** Bytes from the pod, on the same terms. */
  dataOut?(chunk: Buffer): void;
  /** Called exactly once, whether or not the connection was opened. */
  closed(counts: ByteCounts): void;
}

export interface ConnectionObserver {
  /** Called before the router looks for a pod, so also for an instance that is starting or asleep. */
  connectionWanted(connection: ConnectionInfo): ConnectionCallbacks | undefined;
}

/** The observers of every connection. A provider adds itself in `onModuleInit`. */
@Injectable()
export class ConnectionObservers {
  private readonly observers: ConnectionObserver[] = [];

  add(observer: ConnectionObserver): void {
    this.observers.push(observer);
  }

  listenersFor(connection: ConnectionInfo): ConnectionCallbacks[] {
    const listeners: ConnectionCallbacks[] = [];
    for (const observer of this.observers) {
      const listener = observer.connectionWanted(connection);
      if (listener) listeners.push(listener);
    }
    return listeners;
  }
}

@Module({ providers: [ConnectionObservers], exports: [ConnectionObservers] })
export class ConnectionObserversModule {}
