import type { KV } from 'nats';
import type { BusConnection } from './bus-connection';
import { throwAsUnavailable, isJetStreamError, JETSTREAM_ERRORS } from './wire';

// A key can come from a URL, and the NATS client throws on a key that it cannot store.
const VALID_KEY = /^[\w-]{1,256}(\.[\w-]{1,256}){0,3}$/;

/** JSON values in a JetStream key-value store. A failure of NATS is thrown as Unavailable. */
export class KeyValueBucket<T> {
  constructor(
    private readonly bus: BusConnection,
    private readonly name: string,
  ) {}

  async get(key: string): Promise<{ value: T; revision: number } | undefined> {
    if (!VALID_KEY.test(key)) return undefined;
    const entry = await (await this.open()).get(key).catch(throwAsUnavailable);
    return entry?.operation === 'PUT' ? { value: entry.json<T>(), revision: entry.revision } : undefined;
  }

  async put(key: string, value: T): Promise<void> {
    await (await this.open()).put(key, JSON.stringify(value)).catch(throwAsUnavailable);
  }

  /** Compare-and-swap: writes only if the key is still at this revision (0 for a new key), and returns whether it wrote. */
  async swap(key: string, value: T, revision: number): Promise<boolean> {
    try {
      await (await this.open()).put(key, JSON.stringify(value), { previousSeq: revision });
      return true;
    } catch (error) {
      return isJetStreamError(error, JETSTREAM_ERRORS.wrongLastSequence) ? false : throwAsUnavailable(error);
    }
  }

  async delete(key: string): Promise<void> {
    await (await this.open()).delete(key).catch(throwAsUnavailable);
  }

  /** The keys that match a NATS subject filter such as `a.*`, including those of deleted values. */
  async keysMatching(filter: string): Promise<string[]> {
    const prefix = `$KV.${this.name}.`;
    const { streams } = await this.bus.manager();
    const { state } = await streams
      .info(`KV_${this.name}`, { subjects_filter: prefix + filter })
      .catch(throwAsUnavailable);
    return Object.keys(state.subjects ?? {}).map((subject) => subject.slice(prefix.length));
  }

  /** The newest values, oldest first. */
  async newest(limit: number): Promise<T[]> {
    const keys: string[] = [];
    for await (const key of await (await this.open()).keys().catch(throwAsUnavailable)) keys.push(key);
    const entries = await Promise.all(keys.slice(-limit).map((key) => this.get(key)));
    return entries.flatMap((entry) => (entry ? [entry.value] : []));
  }

  // With bindOnly, opening makes no call to NATS. Reads go to the stream's leader, because a follower may be behind.
  private open(): Promise<KV> {
    return this.bus.jetstream.views.kv(this.name, { bindOnly: true, allow_direct: false });
  }
}
