import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { type CustomTransportStrategy, type MessageHandler, Server } from '@nestjs/microservices';
import type { JsMsg, Msg, NatsConnection, Subscription } from 'nats';
import { lastValueFrom } from 'rxjs';
import { Unavailable } from '@kimo/backend';
import { Refusal } from '@kimo/contracts';
import { Logger, ServiceConfig } from '@kimo/service';
import { BusConnection } from './bus-connection';
import { type EventContext, type RequestContext, RetryLater } from './bus-contracts';
import { ACK_WAIT_MS } from './jetstream-provisioner';
import { CONSUMER, HEADERS, type BusReply, STREAM } from './wire';

// This limit is high so that a platform which hangs on some instances' events still gets those of other instances.
const MAX_CONCURRENT_EVENTS = 256;
const FETCH_BATCH_SIZE = 32;
const DRAIN_TIMEOUT_MS = 12_000;

/** A Nest transport over NATS. Replicas share requests through a queue group, and events through one consumer. */
@Injectable()
export class BusServer extends Server implements CustomTransportStrategy {
  private readonly stopping = new AbortController();
  private readonly subscriptions = new Set<Subscription>();
  private readonly pendingRequests = new Set<Promise<void>>();
  private readonly pendingEvents = new Set<Promise<void>>();

  constructor(
    private readonly bus: BusConnection,
    private readonly config: ServiceConfig,
    // Nest's Server already has a `logger`.
    private readonly serviceLogger: Logger,
  ) {
    super();
  }

  listen(callback: () => void): void {
    this.bus.whileConnected((connection, disconnected) => {
      if (this.stopping.signal.aborted) return;
      const signal = AbortSignal.any([disconnected, this.stopping.signal]);
      for (const [pattern, handler] of this.messageHandlers) {
        if (handler.isEventHandler) void this.consumeEvents(handler, signal);
        else this.subscribe(connection, pattern, handler, disconnected);
      }
    });
    callback();
  }

  async close(): Promise<void> {
    this.stopping.abort();
    // An event that is still being handled after the timeout is unacknowledged, so NATS gives it to another replica.
    await Promise.race([this.drain(), delay(DRAIN_TIMEOUT_MS, undefined, { ref: false })]);
  }

  on(): never {
    throw new Error('Use BusConnection.whileConnected to follow the state of the connection');
  }

  unwrap<T>(): T {
    return this.bus.connection as T;
  }

  /** Unsubscribing would drop a request that NATS has already sent to this replica, and no other replica would get it. */
  private async drain(): Promise<void> {
    await Promise.allSettled([...this.subscriptions].map((subscription) => subscription.drain()));
    await Promise.all([...this.pendingRequests, ...this.pendingEvents]);
  }

  private subscribe(
    connection: NatsConnection,
    subject: string,
    handler: MessageHandler,
    disconnected: AbortSignal,
  ): void {
    const subscription = connection.subscribe(subject, {
      queue: this.config.service,
      callback: (error, message) =>
        error
          ? this.serviceLogger.warnThrottled(`cannot serve ${subject}`, error)
          : this.trackTask(this.pendingRequests, this.respondToRequest(handler, message)),
    });
    this.subscriptions.add(subscription);
    disconnected.addEventListener('abort', () => {
      this.subscriptions.delete(subscription);
      subscription.unsubscribe();
    });
  }

  private async respondToRequest(handler: MessageHandler, message: Msg): Promise<void> {
    const context: RequestContext = { requestId: message.headers?.get(HEADERS.requestId) || undefined };
    const respond = (reply: BusReply): boolean => message.respond(JSON.stringify(reply));
    try {
      respond({ value: await this.invokeHandler(handler, message.json(), context) });
    } catch (error) {
      if (!(error instanceof Refusal))
        this.serviceLogger.warnThrottled(`cannot answer ${message.subject}`, error, { ...context });
      const refusal =
        error instanceof Refusal ? error : new Unavailable('A part of KIMO could not answer. Try again in a moment.');
      respond({ refusal: { code: refusal.code, message: refusal.message, details: refusal.details } });
    }
  }

  /** Fetches only as many events as this replica can start on, so that no event waits while another replica is idle. */
  private async consumeEvents(handler: MessageHandler, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        const consumer = await this.bus.jetstream.consumers.get(STREAM, CONSUMER);
        while (!signal.aborted) {
          while (this.pendingEvents.size > MAX_CONCURRENT_EVENTS - FETCH_BATCH_SIZE)
            await Promise.race(this.pendingEvents);
          const batch = await consumer.fetch({ max_messages: FETCH_BATCH_SIZE, expires: 5_000 });
          const stop = (): void => batch.stop();
          signal.addEventListener('abort', stop);
          try {
            for await (const message of batch) this.trackTask(this.pendingEvents, this.processEvent(handler, message));
          } finally {
            signal.removeEventListener('abort', stop);
          }
        }
      } catch (error) {
        this.serviceLogger.warnThrottled('waiting for the event log', error);
        await delay(250);
      }
    }
  }

  private async processEvent(handler: MessageHandler, message: JsMsg): Promise<void> {
    const context: EventContext = {
      attempt: message.info.deliveryCount,
      previous: Number(message.headers?.get(HEADERS.previous)) || 0,
      requestId: message.headers?.get(HEADERS.requestId) || undefined,
    };
    const heartbeat = setInterval(() => this.bus.isConnected && message.working(), ACK_WAIT_MS / 3);
    try {
      await this.invokeHandler(handler, message.json(), context);
      message.ack();
    } catch (error) {
      if (!(error instanceof RetryLater))
        this.serviceLogger.warnThrottled('cannot handle an event', error, { ...context });
      message.nak(error instanceof RetryLater ? error.delayMs : 2_000);
    } finally {
      clearInterval(heartbeat);
    }
  }

  /** Nest's `handleEvent` is not used, because it resolves when the handler throws, which would acknowledge the event. */
  private async invokeHandler(handler: MessageHandler, data: unknown, context: object): Promise<unknown> {
    return lastValueFrom<unknown, null>(this.transformToObservable(await handler(data, context)), {
      defaultValue: null,
    });
  }

  private trackTask(tasks: Set<Promise<void>>, work: Promise<void>): void {
    const task = work
      .catch((error: unknown) => this.serviceLogger.warnThrottled('cannot reply over NATS', error))
      .finally(() => tasks.delete(task));
    tasks.add(task);
  }
}
