import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { AdmissionService, readLedger } from '@kimo/admission';
import type { Principal } from '@kimo/backend';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import type { ChallengeInstance } from '@kimo/crd';
import { hasRecordedEvents, isSpare, queueOf } from '@kimo/domain';
import { EventStream, formatServerSentEvent } from '@kimo/http';
import { toTimestamp } from '@kimo/primitives';
import { Clock } from '@kimo/service';
import { InstanceReader } from '../instances/instance-reader.service';

interface Subscriber {
  readonly caller: Principal;
  readonly stream: EventStream;
  /** The last frame that was sent for each instance, by the instance's name. */
  readonly lastFrames: Map<string, string>;
}

// A stream is authenticated only when it opens, so it must end for a ban to take effect.
const MAX_STREAM_AGE_MS = 15 * 60_000;
const MAX_STREAMS_PER_PLAYER = 16;
// One change to a queue moves every position in it, so position updates are batched.
const QUEUE_UPDATE_DELAY_MS = 250;
const ADMINS = Symbol('admins');

/** Streams instances as server-sent events. A stream carries state, not history, so a client resumes by reconnecting. */
@Injectable()
export class InstanceStreams implements BeforeApplicationShutdown {
  private readonly subscribersByTeam = new Map<string | typeof ADMINS, Set<Subscriber>>();
  private readonly queuesAwaitingUpdate = new Set<string>();
  private isShuttingDown = false;

  constructor(
    admission: AdmissionService,
    templateCache: TemplateCache,
    private readonly instances: InstanceCache,
    private readonly reader: InstanceReader,
    private readonly clock: Clock,
  ) {
    instances.all.onChange((instance, { before, deleted }) => {
      this.broadcast(instance, deleted);
      const [oldQueue, newQueue] = [before && queueOf(before), deleted ? undefined : queueOf(instance)];
      if (oldQueue !== newQueue) for (const queue of [oldQueue, newQueue]) if (queue) this.scheduleQueueUpdate(queue);
    });
    // An instance becomes visible when its ledger lists it, which does not change the instance itself.
    admission.ledgers.onChange((lease) => {
      for (const { name } of readLedger(lease).entries) {
        const instance = instances.all.get(name);
        if (instance && !hasRecordedEvents(instance)) this.broadcast(instance);
      }
    });
    templateCache.onScheduleChange((template) => {
      for (const instance of instances.ofTemplate(template)) this.broadcast(instance);
    });
    // A new revision makes the template's instances outdated.
    templateCache.templates.onChange(({ metadata, status }, { before }) => {
      if (status?.revision !== before?.status?.revision)
        for (const instance of instances.ofTemplate(metadata.name)) this.broadcast(instance);
    });
  }

  subscribe(caller: Principal, reply: FastifyReply): void {
    const key = caller.admin ? ADMINS : caller.team;
    // At the limit, close the player's oldest stream, which most likely belongs to an abandoned tab.
    const own = [...(this.subscribersByTeam.get(key) ?? [])].filter((other) => other.caller.player === caller.player);
    if (own.length >= MAX_STREAMS_PER_PLAYER) own[0]?.stream.close();

    const lastFrames = new Map(
      this.reader.listCached(caller).map((instance) => [instance.metadata.name, this.formatFrame(instance)]),
    );
    const synced = formatServerSentEvent({ event: 'synced', data: { now: toTimestamp(this.clock.now()) } });
    const stream = new EventStream(reply, [...lastFrames.values(), synced].join(''));
    const subscriber = { caller, stream, lastFrames };
    const subscribers = this.subscribersByTeam.get(key) ?? new Set();
    this.subscribersByTeam.set(key, subscribers.add(subscriber));

    const timer = setTimeout(() => stream.close(), this.isShuttingDown ? 0 : MAX_STREAM_AGE_MS);
    stream.closed.addEventListener('abort', () => {
      clearTimeout(timer);
      subscribers.delete(subscriber);
      if (subscribers.size === 0) this.subscribersByTeam.delete(key);
    });
  }

  beforeApplicationShutdown(): void {
    this.isShuttingDown = true;
    for (const subscribers of this.subscribersByTeam.values()) for (const { stream } of subscribers) stream.close();
  }

  private broadcast(instance: ChallengeInstance, deleted = false): void {
    if (isSpare(instance)) return;
    const { name } = instance.metadata;
    // The frame is the same for every subscriber, so it is formatted at most once.
    let frame: string | undefined;
    for (const { caller, stream, lastFrames } of this.subscribersFor(instance)) {
      if (deleted || !this.reader.isVisible(caller, instance)) {
        if (lastFrames.delete(name)) stream.write(formatServerSentEvent({ event: 'gone', data: { name } }));
      } else if (lastFrames.get(name) !== (frame ??= this.formatFrame(instance))) {
        lastFrames.set(name, frame);
        stream.write(frame);
      }
    }
  }

  private subscribersFor({ spec: { team } }: ChallengeInstance): Subscriber[] {
    const byTeam = this.subscribersByTeam;
    const groups = team === undefined ? [...byTeam.values()] : [byTeam.get(team), byTeam.get(ADMINS)];
    return groups.flatMap((subscribers) => [...(subscribers ?? [])]);
  }

  private formatFrame(instance: ChallengeInstance): string {
    return formatServerSentEvent({ event: 'instance', data: this.reader.toView(instance) });
  }

  private scheduleQueueUpdate(queue: string): void {
    if (this.queuesAwaitingUpdate.has(queue)) return;
    this.queuesAwaitingUpdate.add(queue);
    setTimeout(() => {
      this.queuesAwaitingUpdate.delete(queue);
      for (const instance of this.instances.inQueue(queue)) this.broadcast(instance);
    }, QUEUE_UPDATE_DELAY_MS);
  }
}
