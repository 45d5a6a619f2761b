import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { activityLeaseName } from '@kimo/domain';
import { isKubeError, LEASES } from '@kimo/kube';
import { durationMs, toTimestamp } from '@kimo/primitives';
import { Clock, InformerFactory, Logger } from '@kimo/service';
import {
  type ConnectionInfo,
  type ConnectionCallbacks,
  type ConnectionObserver,
  ConnectionObservers,
} from '../connection-observer';
import { RouteTable } from '../route-table';
import { isReachable } from '../routed-instance';

const CHECK_INTERVAL_MS = 250;
// Three renewals in a row may fail before an instance with an open connection falls asleep.
const RENEWALS_PER_IDLE_TIMEOUT = 4;
const MAX_RENEWAL_INTERVAL_MS = 60_000;
// The instance controller keeps the pods for 2 s after an instance falls asleep, so this leaves room for one retry.
const WAKE_RETRY_MS = 750;
const RENEWAL_TIMEOUT_MS = 5_000;

/** This replica's connections to one instance. */
interface Activity {
  readonly name: string;
  readonly uid: string;
  connections: number;
  /** Whether a connection has closed since the last renewal. */
  hasUnreportedClose: boolean;
  attemptedAt: number;
  renewal?: Promise<void>;
}

/**
 * Renews an instance's activity Lease while the instance has connections, and once more after the last has closed. The
 * instance controller puts the instance to sleep when no replica has done so for its idleTimeout, and wakes it at the
 * next renewal. However many connections come, a replica writes at a fixed rate, and no connection waits for a write.
 */
@Injectable()
export class ActivityReporter implements ConnectionObserver, OnModuleInit, BeforeApplicationShutdown {
  private readonly activityByUid = new Map<string, Activity>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly observers: ConnectionObservers,
    private readonly table: RouteTable,
    private readonly informers: InformerFactory,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    this.observers.add(this);
    this.timer = setInterval(() => {
      for (const activity of this.activityByUid.values()) this.renewIfDue(activity);
    }, CHECK_INTERVAL_MS).unref();
  }

  async beforeApplicationShutdown(): Promise<void> {
    clearInterval(this.timer);
    const activities = [...this.activityByUid.values()];
    for (const activity of activities) this.renewIfDue(Object.assign(activity, { attemptedAt: 0 }));
    await Promise.all(activities.flatMap(({ renewal }) => renewal ?? []));
  }

  /** Every instance is counted, because a connection may be held through a reset that brings an idleTimeout. */
  connectionWanted({ instance: { metadata } }: ConnectionInfo): ConnectionCallbacks {
    const { name, uid } = metadata;
    const activity = this.activityByUid.get(uid) ?? {
      name,
      uid,
      connections: 0,
      hasUnreportedClose: false,
      attemptedAt: 0,
    };
    this.activityByUid.set(uid, activity);
    if (++activity.connections === 1) this.renewIfDue(activity);
    return {
      closed: () => {
        activity.connections--;
        activity.hasUnreportedClose = true;
      },
    };
  }

  private renewIfDue(activity: Activity): void {
    const intervalMs = this.renewalIntervalOf(activity);
    if (activity.renewal || this.clock.now() < activity.attemptedAt + (intervalMs ?? 0)) return;
    if (intervalMs !== undefined && (activity.connections > 0 || activity.hasUnreportedClose))
      activity.renewal = this.renew(activity).finally(() => (activity.renewal = undefined));
    else if (activity.connections === 0) this.activityByUid.delete(activity.uid);
  }

  /** Undefined for an instance that never sleeps, or has ended. */
  private renewalIntervalOf({ name, uid }: Activity): number | undefined {
    const instance = this.table.instances.get(name);
    const idleTimeout = instance?.status.routing?.idleTimeout;
    if (instance?.metadata.uid !== uid || !idleTimeout || !isReachable(instance)) return undefined;
    if (instance.status.asleep) return WAKE_RETRY_MS;
    return Math.min(durationMs(idleTimeout) / RENEWALS_PER_IDLE_TIMEOUT, MAX_RENEWAL_INTERVAL_MS);
  }

  /** The patch is not version-checked, because every replica writes the present time and any of them may win. */
  private async renew(activity: Activity): Promise<void> {
    activity.attemptedAt = this.clock.now();
    activity.hasUnreportedClose = false;
    try {
      await this.informers.client.json({
        method: 'PATCH',
        path: this.informers.api(LEASES).pathOf({ name: activityLeaseName(activity.uid) }),
        // A Lease's times have microseconds.
        body: { spec: { renewTime: toTimestamp(activity.attemptedAt).replace('Z', '000Z') } },
        contentType: 'application/merge-patch+json',
        signal: AbortSignal.timeout(RENEWAL_TIMEOUT_MS),
      });
    } catch (error) {
      // An instance gets its Lease once it runs, and is idle only from then.
      if (isKubeError(error, 404)) return;
      activity.hasUnreportedClose = true;
      this.logger.warnThrottled('cannot renew an activity Lease', error, { instance: activity.name });
    }
  }
}
