import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { KubeObject } from '@kimo/crd';
import { collectionPath, compareResourceVersions, KubeClient, PODS, type WatchEvent } from '@kimo/kube';
import { Clock, Logger } from '@kimo/service';
import { POD_SELECTOR, RouteTable } from '../route-table';
import { RouterConfig } from '../router.config';

// The shortest watch that the API server offers.
const CHECK_MS = 1_000;
// Checks overlap, so that one ends well within every MAX_AGE_MS.
const CHECK_INTERVAL_MS = 200;
const MAX_RUNNING_CHECKS = 8;
// While fewer pods than this get connections within the window, to read each costs no more than the checks would.
const MIN_BUSY_OBJECTS = 20;
const DEMAND_WINDOW_MS = 2_000;

/**
 * A watch that is delayed looks just like one with nothing to report. So, while many pods get connections, this opens
 * watches of one second from the cache's version. When such a watch ends, and the cache has every change that it
 * reported, the cache was complete at that watch's end.
 */
@Injectable()
export class WatchFreshness implements OnApplicationShutdown {
  /** The cache of pods had every change up to this time. */
  freshAt = 0;
  private readonly askedAt = new Map<string, number>();
  private runningChecks = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly table: RouteTable,
    private readonly client: KubeClient,
    private readonly config: RouterConfig,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  /** Notes that a connection depends on what the cache says of this object. */
  noteDemand(uid: string, now: number): void {
    this.askedAt.set(uid, now);
    this.timer ??= setInterval(() => this.tick(), CHECK_INTERVAL_MS);
  }

  onApplicationShutdown(): void {
    clearInterval(this.timer);
  }

  private tick(): void {
    const now = this.clock.now();
    for (const [uid, at] of this.askedAt) if (now - at > DEMAND_WINDOW_MS) this.askedAt.delete(uid);
    if (this.askedAt.size === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
    }
    if (this.askedAt.size < MIN_BUSY_OBJECTS || this.runningChecks >= MAX_RUNNING_CHECKS) return;
    this.runningChecks++;
    this.check()
      .catch((error: unknown) => this.logger.warnThrottled('cannot check the watch of pods', error))
      .finally(() => this.runningChecks--);
  }

  private async check(): Promise<void> {
    const { pods } = this.table;
    const endsAt = this.clock.now() + CHECK_MS;
    const resourceVersion = pods.watchedVersion;
    const lines = await this.client.text({
      method: 'GET',
      path: collectionPath(PODS, this.config.namespace),
      query: { watch: true, labelSelector: POD_SELECTOR, resourceVersion, timeoutSeconds: CHECK_MS / 1_000 },
      accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1',
    });
    // A server that is shutting down ends its watches early.
    if (this.clock.now() < endsAt) return;
    const lastLine = lines.trimEnd().split('\n').at(-1);
    const last = lastLine ? (JSON.parse(lastLine) as WatchEvent<KubeObject>) : undefined;
    if (last?.type === 'ERROR') return;
    if (compareResourceVersions(pods.watchedVersion, last?.object.metadata.resourceVersion ?? resourceVersion) >= 0)
      this.freshAt = Math.max(this.freshAt, endsAt);
  }
}
