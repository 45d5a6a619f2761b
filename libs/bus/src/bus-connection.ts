import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import {
  connect,
  type ConnectionOptions,
  Events,
  type JetStreamClient,
  type JetStreamManager,
  type NatsConnection,
} from 'nats';
import { Gauge } from 'prom-client';
import { Unavailable } from '@kimo/backend';
import { backoffMs } from '@kimo/primitives';
import { Logger, ServiceConfig } from '@kimo/service';
import { BusConfig } from './bus.config';

const connectedGauge = new Gauge({ name: 'kimo_nats_connected', help: '1 while this replica is connected to NATS.' });

// With checkAPI on, the client would request the account's details before every read of a bucket.
const JETSTREAM_OPTIONS = { timeout: 5_000, checkAPI: false };
const CONNECT_BACKOFF = { firstMs: 100, maxMs: 1_000 };

type ConnectListener = (connection: NatsConnection, disconnected: AbortSignal) => void;

export function connectionOptions({ servers, user, password }: BusConfig, service: string): ConnectionOptions {
  return {
    servers,
    name: service,
    ...(password && { user: user ?? service, pass: password }),
    ...(servers.some((server) => server.startsWith('tls:')) && { tls: {} }),
    // Each service has its own inbox, so that NATS permissions can keep it from reading another service's replies.
    inboxPrefix: `_INBOX.${service}`,
    timeout: 5_000,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 500,
    pingInterval: 5_000,
    ignoreAuthErrorAbort: true,
    noAsyncTraces: true,
  };
}

/** Connects to NATS in the background and reconnects without limit, so that services can start in any order. */
@Injectable()
export class BusConnection implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly options: ConnectionOptions;
  private readonly listeners: ConnectListener[] = [];
  private current?: NatsConnection;
  /** Set only while connected, and aborted when the connection is lost. */
  private connectionLifetime?: AbortController;
  private stopped = false;

  constructor(
    config: BusConfig,
    { service }: ServiceConfig,
    private readonly logger: Logger,
  ) {
    this.options = connectionOptions(config, service);
  }

  get isConnected(): boolean {
    return this.connectionLifetime !== undefined;
  }

  /** Throws during an outage, because the NATS client would queue a call and send it after the caller has given up. */
  get connection(): NatsConnection {
    if (!this.current || !this.connectionLifetime)
      throw new Unavailable('The message bus is down. Try again in a moment.');
    return this.current;
  }

  /** A signal that aborts when the current connection is lost. */
  get disconnected(): AbortSignal {
    return this.connectionLifetime?.signal ?? AbortSignal.abort();
  }

  get jetstream(): JetStreamClient {
    return this.connection.jetstream(JETSTREAM_OPTIONS);
  }

  manager(): Promise<JetStreamManager> {
    return this.connection.jetstreamManager(JETSTREAM_OPTIONS);
  }

  /** Calls the listener on every connection and reconnection, with a signal that aborts when that connection is lost. */
  whileConnected(listener: ConnectListener): void {
    this.listeners.push(listener);
    if (this.current && this.connectionLifetime) listener(this.current, this.connectionLifetime.signal);
  }

  onApplicationBootstrap(): void {
    void this.keepConnected();
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopped = true;
    if (this.isConnected)
      await Promise.race([this.current?.flush().catch(() => undefined), delay(1_000, undefined, { ref: false })]);
    await this.current?.close();
  }

  private async keepConnected(): Promise<void> {
    for (let failures = 1; !this.stopped; failures++) {
      try {
        const connection = await connect(this.options);
        this.current = connection;
        this.markConnected(connection);
        await Promise.race([this.watchStatus(connection), connection.closed()]);
      } catch (error) {
        this.logger.warnThrottled('waiting for NATS', error);
      }
      this.markDisconnected();
      await delay(backoffMs(failures, CONNECT_BACKOFF));
    }
  }

  private async watchStatus(connection: NatsConnection): Promise<void> {
    for await (const { type, data, permissionContext } of connection.status()) {
      if (type === Events.Reconnect) this.markConnected(connection);
      else if (type === Events.Error) this.logger.warnThrottled('NATS refused', data, { ...permissionContext });
      else if (type === Events.Disconnect && this.connectionLifetime) {
        this.logger.warn('lost NATS, and will reconnect');
        this.markDisconnected();
      }
    }
  }

  private markConnected(connection: NatsConnection): void {
    this.markDisconnected();
    this.connectionLifetime = new AbortController();
    // Each reader of a stream listens to the signal, and Node.js warns of a leak above ten listeners.
    setMaxListeners(0, this.connectionLifetime.signal);
    connectedGauge.set(1);
    this.logger.info('connected to NATS');
    for (const listener of this.listeners) listener(connection, this.connectionLifetime.signal);
  }

  private markDisconnected(): void {
    const controller = this.connectionLifetime;
    this.connectionLifetime = undefined;
    connectedGauge.set(0);
    controller?.abort();
  }
}
