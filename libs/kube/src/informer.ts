import { setTimeout as delay } from 'node:timers/promises';
import type { KubeObject } from '@kimo/crd';
import { backoffMs } from '@kimo/primitives';
import type { ResourceClient, ListOptions } from './resource-client';
import { isKubeError, KubeError } from './errors';
import { compareResourceVersions } from './resource-version';
import { type Indexers, Store } from './store';

export interface InformerOptions<T> extends ListOptions {
  readonly indexes?: Indexers<T>;
  /** Drops what the process never reads, before an object is cached. */
  readonly trim?: (object: T) => T;
  /** How long the server is asked to keep a watch open. A watch that stays open longer is treated as dead. */
  readonly watchSeconds?: number;
  readonly onError?: (error: unknown) => void;
  /** The time in epoch milliseconds. Default: the system's. */
  readonly now?: () => number;
}

/** On a deletion, `object` is the last known state. */
export type ChangeListener<T> = (object: T, change: { readonly before?: T; readonly deleted: boolean }) => void;

const RETRY = { firstMs: 100, maxMs: 2_000 };
const isNewerThan = (object: KubeObject, version: string): boolean =>
  compareResourceVersions(object.metadata.resourceVersion, version) > 0;

/** A cache that a list and a watch keep current, through any failure of either. */
export class Informer<T extends KubeObject> {
  /** Resolves when the first list has been cached. */
  readonly synced: Promise<void>;
  hasSynced = false;
  /** True while a watch is open, so that the cache is at most a moment behind. */
  watching = false;
  /** When a list or a watch last failed, or else when the informer was created. */
  uninterruptedSince: number;
  /** The resourceVersion up to which the list and the watch have reported every change. */
  watchedVersion = '0';

  private readonly now: () => number;
  private readonly store: Store<T>;
  private readonly listeners = new Set<ChangeListener<T>>();
  /** When the API server last answered. */
  private lastContact: number;
  private markSynced: () => void = () => undefined;

  constructor(
    readonly api: ResourceClient<T>,
    private readonly options: InformerOptions<T> = {},
  ) {
    this.now = options.now ?? (() => Date.now());
    this.lastContact = this.uninterruptedSince = this.now();
    this.store = new Store(options.indexes);
    this.synced = new Promise((resolve) => (this.markSynced = resolve));
  }

  /** Whether the cache is at most a moment behind. The second of slack covers the gap between two watches. */
  get isCurrent(): boolean {
    return this.watching || (this.hasSynced && this.now() - this.lastContact < 1_000);
  }

  /** When a list or a watch last got an answer or failed. Every attempt has a deadline, so only a bug stops this time. */
  get lastActivity(): number {
    return Math.max(this.lastContact, this.uninterruptedSince);
  }

  /** The key is the name, or `namespace/name` in a cache that spans namespaces. */
  get(key: string): T | undefined {
    return this.store.get(key);
  }

  list(): T[] {
    return this.store.values();
  }

  find(index: string, value: string): T[] {
    return this.store.find(index, value);
  }

  /** Returns the function that unsubscribes. */
  onChange(listener: ChangeListener<T>): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Caches the reply to a read or a write, unless the watch has already passed that version. */
  updateFromResponse(object: T): T {
    if (isNewerThan(object, this.watchedVersion)) this.applyIfNewer(object, false);
    return object;
  }

  /** Runs until the signal aborts, and never rejects. */
  async run(signal: AbortSignal): Promise<void> {
    let mustList = true;
    let failures = 0;
    while (!signal.aborted) {
      const startedAt = this.now();
      try {
        if (mustList) await this.relist(signal);
        mustList = false;
        await this.watch(signal);
      } catch (error) {
        if (signal.aborted) return;
        // 410: the version is too old to watch from. 504: a server restored from a backup has not reached the version.
        mustList ||= isKubeError(error, 410, 504);
        this.uninterruptedSince = this.now();
        this.options.onError?.(error);
      }
      // A watch that the server closes at once counts as a failure, or it would be reopened in a hot loop.
      failures = this.now() - startedAt > 1_000 ? 0 : failures + 1;
      if (failures > 0) await delay(backoffMs(failures, RETRY), undefined, { signal }).catch(() => undefined);
    }
  }

  protected evict(object: T): void {
    const cached = this.store.get(this.keyOf(object));
    if (cached?.metadata.uid === object.metadata.uid) this.storeAndNotify(this.keyOf(cached), cached, true);
  }

  private async relist(signal: AbortSignal): Promise<void> {
    const cachedBeforeList = new Map(this.store.entries());
    const listed = new Map<string, T>();
    let version = '0';
    for await (const page of this.api.pages(this.options, signal)) {
      for (const object of page.items) listed.set(this.keyOf(object), this.trim(object));
      version = page.version;
    }
    // The list replaces everything that was cached before the list began, even with an older version, as after a
    // restore from a backup. Only a reply that was cached during the list can be newer than the list.
    for (const [key, cached] of this.store.entries()) {
      if (cachedBeforeList.get(key) !== cached && isNewerThan(cached, version)) listed.delete(key);
      else if (listed.get(key)?.metadata.uid !== cached.metadata.uid) this.storeAndNotify(key, cached, true);
    }
    for (const [key, object] of listed) {
      if (this.store.get(key)?.metadata.resourceVersion !== object.metadata.resourceVersion)
        this.storeAndNotify(key, object, false);
    }
    this.watchedVersion = version;
    this.lastContact = this.now();
    this.hasSynced = true;
    this.markSynced();
  }

  private async watch(stop: AbortSignal): Promise<void> {
    const timeoutSeconds = this.options.watchSeconds ?? 40 + Math.floor(Math.random() * 20);
    const connection = new AbortController();
    const abort = (): void => connection.abort();
    const watchdog = setTimeout(abort, timeoutSeconds * 1_100);
    stop.addEventListener('abort', abort);
    try {
      stop.throwIfAborted();
      const from = { resourceVersion: this.watchedVersion, timeoutSeconds };
      const events = await this.api.watch(this.options, from, connection.signal);
      this.watching = true;
      for await (const { type, object } of events) {
        if (type === 'ERROR')
          throw KubeError.fromReply((object as { code?: number }).code ?? 500, JSON.stringify(object));
        this.watchedVersion = object.metadata.resourceVersion;
        this.lastContact = this.now();
        if (type !== 'BOOKMARK') this.applyIfNewer(object, type === 'DELETED');
      }
      this.lastContact = this.now();
    } catch (error) {
      throw connection.signal.aborted ? new Error('the watch went silent') : error;
    } finally {
      this.watching = false;
      clearTimeout(watchdog);
      stop.removeEventListener('abort', abort);
      abort();
    }
  }

  private applyIfNewer(object: T, deleted: boolean): void {
    const key = this.keyOf(object);
    const cached = this.store.get(key);
    const order = cached
      ? compareResourceVersions(object.metadata.resourceVersion, cached.metadata.resourceVersion)
      : 1;
    if (deleted ? cached && order >= 0 : order > 0) this.storeAndNotify(key, this.trim(object), deleted);
  }

  private storeAndNotify(key: string, object: T, deleted: boolean): void {
    const before = this.store.get(key);
    this.store.put(key, deleted ? undefined : object);
    for (const listener of this.listeners) {
      try {
        listener(object, { before, deleted });
      } catch (error) {
        this.options.onError?.(error);
      }
    }
  }

  private trim(object: T): T {
    const { managedFields, ...metadata } = object.metadata as T['metadata'] & { managedFields?: unknown };
    const trimmed = { ...object, metadata };
    return this.options.trim?.(trimmed) ?? trimmed;
  }

  private keyOf({ metadata: { name, namespace } }: T): string {
    return namespace && !this.api.namespace ? `${namespace}/${name}` : name;
  }
}
