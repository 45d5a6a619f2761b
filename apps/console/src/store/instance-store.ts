import type { InstanceView } from '@kimo/contracts';
import { isExpiredOrStopped, isLive } from '../instance/phases';

export type RememberedInstance = Pick<InstanceView, 'name' | 'template' | 'expiresAt'>;

export interface InstancesSnapshot {
  readonly connection: 'connecting' | 'live' | 'lost';
  /** False until the first full list has arrived. */
  readonly synced: boolean;
  readonly instances: readonly InstanceView[];
  /**
   * The last instance of each template that expired or was stopped, so that the challenge's card can say what happened.
   */
  readonly lastEndedByTemplate: ReadonlyMap<string, InstanceView>;
  /** Instances that ended while the page was closed or offline. */
  readonly endedWhileAway: readonly RememberedInstance[];
}

// A burst of starts brings hundreds of changes a second, so changes are rendered in batches.
const BATCH_MS = 50;

/** The user's instances and the server's clock, as an external store for useSyncExternalStore. */
export class InstanceStore {
  private byName = new Map<string, InstanceView>();
  private readonly lastEndedByTemplate = new Map<string, InstanceView>();
  private liveAtLastVisit: readonly RememberedInstance[] = [];
  private endedWhileAway: readonly RememberedInstance[] = [];
  private readonly listeners = new Set<() => void>();
  private connection: InstancesSnapshot['connection'] = 'connecting';
  private clockOffsetMs: number | undefined;
  private batchTimer: ReturnType<typeof setTimeout> | undefined;
  private snapshot: InstancesSnapshot = {
    connection: 'connecting',
    synced: false,
    instances: [],
    lastEndedByTemplate: new Map(),
    endedWhileAway: [],
  };

  readonly getSnapshot = (): InstancesSnapshot => this.snapshot;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** The time on the server. A player's own clock may be minutes off. */
  now(): number {
    return Date.now() + (this.clockOffsetMs ?? 0);
  }

  setLiveAtLastVisit(instances: readonly RememberedInstance[]): void {
    this.liveAtLastVisit = instances;
  }

  dismissEndedWhileAway(): void {
    this.endedWhileAway = [];
    this.notify();
  }

  replaceAll(instances: readonly InstanceView[], serverNow: number): void {
    const wereLive = this.snapshot.synced ? [...this.byName.values()].filter(isLive) : this.liveAtLastVisit;
    const remaining = new Set(instances.filter((instance) => !isExpiredOrStopped(instance)).map(({ name }) => name));
    this.endedWhileAway = [...this.endedWhileAway, ...wereLive.filter(({ name }) => !remaining.has(name))];
    this.byName = new Map(instances.map((instance) => [instance.name, instance]));
    this.clockOffsetMs = serverNow - Date.now();
    this.connection = 'live';
    this.notify();
  }

  upsert(instance: InstanceView): void {
    this.byName.set(instance.name, instance);
    if (isExpiredOrStopped(instance)) this.lastEndedByTemplate.set(instance.template, instance);
    else this.lastEndedByTemplate.delete(instance.template);
    this.scheduleNotify();
  }

  /** Stores the instance from an API response, unless the event stream, which may be newer, has already reported it. */
  applyResponse(instance: InstanceView): void {
    const known =
      this.byName.has(instance.name) || this.lastEndedByTemplate.get(instance.template)?.name === instance.name;
    if (this.connection === 'live' && known) return;
    this.upsert(instance);
    this.notify();
  }

  remove(name: string): void {
    if (this.byName.delete(name)) this.scheduleNotify();
  }

  /** Removes a stopped instance while the event stream is down. A connected stream reports the stop itself. */
  applyStopResponse(name: string): void {
    if (this.connection !== 'live') this.remove(name);
  }

  markDisconnected(): void {
    this.connection = 'lost';
    this.notify();
  }

  private scheduleNotify(): void {
    this.batchTimer ??= setTimeout(() => this.notify(), BATCH_MS);
  }

  private notify(): void {
    clearTimeout(this.batchTimer);
    this.batchTimer = undefined;
    this.snapshot = {
      connection: this.connection,
      synced: this.clockOffsetMs !== undefined,
      instances: [...this.byName.values()],
      lastEndedByTemplate: new Map(this.lastEndedByTemplate),
      endedWhileAway: this.endedWhileAway,
    };
    for (const listener of this.listeners) listener();
  }
}
