import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { LABELS } from '@kimo/domain';
import { Clock, Logger, SingleFlight } from '@kimo/service';
import { confirmingReads } from '../metrics';
import { RouteTable } from '../route-table';
import type { RoutedInstance } from '../routed-instance';
import type { RoutedPod } from '../routed-pod';
import { WatchFreshness } from './watch-freshness.service';

/**
 * How long a pod's address is used after the API server last vouched for it. For another pod to listen there, the
 * kubelet has to stop one pod and start another, which takes longer.
 */
export const MAX_AGE_MS = 500;
// After a read that failed or was too slow, connections do not wait for another for this long.
const AWAY_MS = 2_000;
const REFRESH_INTERVAL_MS = 2_000;

/** Checks the caches against the API server wherever a delayed watch would send a connection astray. */
@Injectable()
export class CacheVerifier {
  /** By a pod's UID, when the last read that found the pod began. */
  private readonly confirmedAt = new Map<string, number>();
  private readonly recentlyRefreshed = new LRUCache<string, true>({ max: 4096, ttl: REFRESH_INTERVAL_MS });
  private readonly reads = new SingleFlight<void>();
  private awayUntil = 0;

  constructor(
    private readonly table: RouteTable,
    private readonly freshness: WatchFreshness,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    table.pods.onChange(({ metadata: { uid } }, { before, deleted }) => {
      if (before && (deleted || before.metadata.uid !== uid)) this.confirmedAt.delete(before.metadata.uid);
    });
  }

  isApiServerAway(now: number): boolean {
    return now < this.awayUntil;
  }

  /** Whether the cached pod is known to have held its address within the last MAX_AGE_MS. */
  isConfirmed(pod: RoutedPod, now: number): boolean {
    const { uid } = pod.metadata;
    this.freshness.noteDemand(uid, now);
    const age = now - Math.max(this.freshness.freshAt, this.confirmedAt.get(uid) ?? 0);
    if (age < 0 || age > MAX_AGE_MS) return false;
    // Reading ahead keeps a steady stream of connections from ever waiting.
    if (age > 0.7 * MAX_AGE_MS && !this.isApiServerAway(now)) void this.readPod(pod);
    return true;
  }

  /** Afterwards the pod is confirmed, or has changed in the cache, or the API server counts as away. */
  readPod({ metadata: { name, uid } }: RoutedPod): Promise<void> {
    return this.read(uid, async (startedAt) => {
      const stored = await this.table.pods.fetch(name);
      if (stored?.metadata.uid === uid && this.table.pods.get(name)?.metadata.uid === uid)
        this.confirmedAt.set(uid, startedAt);
    });
  }

  /** Brings a claim into the cache ahead of the watch. */
  async readSpare({ metadata: { name, uid } }: RoutedInstance): Promise<void> {
    const read = (): Promise<void> => this.read(uid, async () => void (await this.table.instances.fetch(name)));
    await read();
    // The first read may have been another connection's, from before the claim.
    if (this.table.instances.get(name)?.access === 'unclaimed') await read();
  }

  /** For a connection that is held: brings the instance's end, or its new pods, into the cache ahead of the watch. */
  refresh({ metadata: { name, uid } }: RoutedInstance, now: number): void {
    this.freshness.noteDemand(uid, now);
    if (this.recentlyRefreshed.has(uid) || now - this.freshness.freshAt < MAX_AGE_MS) return;
    this.recentlyRefreshed.set(uid, true);
    const { instances, pods } = this.table;
    void this.read(`refresh ${uid}`, async () => {
      const [found] = await Promise.all([
        pods.api.list({ labelSelector: `${LABELS.instanceUid}=${uid}` }),
        instances.fetch(name),
      ]);
      for (const pod of found) pods.updateFromResponse(pod);
    });
  }

  /** Resolves within MAX_AGE_MS, since a later answer confirms nothing, and never rejects. */
  private read(key: string, request: (startedAt: number) => Promise<void>): Promise<void> {
    return this.reads.run(key, async () => {
      let timer: NodeJS.Timeout | undefined;
      const deadline = new Promise<never>((_, reject) => {
        timer = setTimeout(() => reject(new Error(`no answer within ${MAX_AGE_MS} ms`)), MAX_AGE_MS);
      });
      try {
        await Promise.race([request(this.clock.now()), deadline]);
        confirmingReads.answered++;
      } catch (error) {
        confirmingReads.failed++;
        this.awayUntil = this.clock.now() + AWAY_MS;
        this.logger.warnThrottled('connecting through Services, because the API server cannot confirm pods', error);
      } finally {
        clearTimeout(timer);
      }
    });
  }
}
