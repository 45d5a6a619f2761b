import { Injectable } from '@nestjs/common';
import type { KV } from 'nats';
import { Bus } from './bus';
import type { FlagHolder, SharedFlag, UndeliveredEvent } from './contracts';
import { BUCKETS, isJetStreamError, JETSTREAM_ERRORS } from './wire';

/** How far the delivery of one instance's events has come. */
export interface Cursor {
  /** The last sequence that was accepted or set aside. */
  readonly done: number;
  /** How often the platform has declined the next one. */
  readonly declined?: number;
}

export class Bucket<T> {
  constructor(
    private readonly bus: Bus,
    private readonly name: string,
  ) {}

  async get(key: string): Promise<{ value: T; revision: number } | undefined> {
    const entry = await (await this.open()).get(key);
    return entry?.operation === 'PUT' ? { value: entry.json<T>(), revision: entry.revision } : undefined;
  }

  async put(key: string, value: T): Promise<void> {
    await (await this.open()).put(key, JSON.stringify(value));
  }

  /** Writes only if the key is still at this revision (0: never written), and says whether it was. */
  async swap(key: string, value: T, revision: number): Promise<boolean> {
    try {
      await (await this.open()).put(key, JSON.stringify(value), { previousSeq: revision });
      return true;
    } catch (error) {
      if (isJetStreamError(error, JETSTREAM_ERRORS.wrongLastSequence)) return false;
      throw error;
    }
  }

  async delete(key: string): Promise<void> {
    await (await this.open()).delete(key);
  }

  /** The newest values, oldest first. */
  async newest(limit: number): Promise<T[]> {
    const keys: string[] = [];
    for await (const key of await (await this.open()).keys()) keys.push(key);
    const entries = await Promise.all(keys.slice(-limit).map((key) => this.get(key)));
    return entries.flatMap((entry) => (entry ? [entry.value] : []));
  }

  // Binding makes no call. Reads go to the leader, as a follower's cursor may be behind.
  private open(): Promise<KV> {
    return this.bus.jetstream.views.kv(this.name, { bindOnly: true, allow_direct: false });
  }
}

@Injectable()
export class Buckets {
  /** By instance UID. */
  readonly cursors: Bucket<Cursor>;
  /** By event id. */
  readonly undelivered: Bucket<UndeliveredEvent>;
  /** By the flag's digest. */
  readonly flags: Bucket<FlagHolder>;
  readonly sharedFlags: Bucket<SharedFlag>;

  constructor(bus: Bus) {
    this.cursors = new Bucket(bus, BUCKETS.cursors);
    this.undelivered = new Bucket(bus, BUCKETS.undelivered);
    this.flags = new Bucket(bus, BUCKETS.flags);
    this.sharedFlags = new Bucket(bus, BUCKETS.sharedFlags);
  }
}
