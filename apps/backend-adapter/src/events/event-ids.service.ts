import { setTimeout as delay } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Unavailable } from '@kimo/backend';
import { EventLog, type LoggedEvent } from '@kimo/bus';
import { EVENT_IDS_CONFIG_MAP, type IdOffset, parseIdOffsets, withNewOffset } from '@kimo/domain';
import { CONFIG_MAPS, type ConfigMap, isKubeError, isStaleWriteError, type ResourceClient } from '@kimo/kube';
import { Clock, InformerFactory, Logger, SingleFlight } from '@kimo/service';
import { RestoreState } from '../backup/restore-state.service';

/** The newest event whose id a subscriber was given. A log that lacks this event has gone back to an older copy. */
interface LastSent {
  readonly sequence: number;
  readonly eventId: string;
  /** The newest offset at the time. A record from before a later offset no longer matters. */
  readonly offset: number;
}

// A busy stream costs one write to Kubernetes in this time. A replica that crashes forgets only this much.
const SAVE_INTERVAL_MS = 1_000;

const newestOffset = (offsets: readonly IdOffset[]): number => offsets.at(-1)?.offset ?? 0;
const storedLastSent = (stored: ConfigMap | undefined): LastSent | undefined =>
  stored?.data?.lastSent ? (JSON.parse(stored.data.lastSent) as LastSent) : undefined;

/** Keeps the ids in the event stream from being used twice, whatever happens to the storage of NATS. */
@Injectable()
export class EventIdsService implements BeforeApplicationShutdown {
  private readonly configMaps: ResourceClient<ConfigMap>;
  private readonly reads = new SingleFlight<IdOffset[]>();
  private known?: { readonly stored: ConfigMap | undefined };
  private lastSent?: LastSent;
  private saving?: Promise<void>;
  private readonly stopping = new AbortController();

  constructor(
    informers: InformerFactory,
    private readonly eventLog: EventLog,
    private readonly restoreState: RestoreState,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    this.configMaps = informers.api(CONFIG_MAPS);
  }

  /** The offsets for a new subscriber. They hold until its stream ends, as it does when NATS or the log is replaced. */
  currentOffsets(): Promise<IdOffset[]> {
    return this.reads.run('', async () => {
      for (;;) {
        try {
          return await this.checkLog(await this.readConfigMap());
        } catch (error) {
          // Another replica has written the ConfigMap first.
          if (!isKubeError(error, 409)) throw error;
        }
      }
    });
  }

  recordSent(offsets: readonly IdOffset[], { position, event }: LoggedEvent): void {
    const sent = { sequence: position, eventId: event.id, offset: newestOffset(offsets) };
    if (!isNewer(sent, this.lastSent)) return;
    this.lastSent = sent;
    this.saving ??= this.keepSaved();
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await this.saving;
  }

  /** While Kubernetes does not answer, the stream goes on with the last ConfigMap that was read. */
  private async readConfigMap(): Promise<ConfigMap | undefined> {
    try {
      if (await this.restoreState.isRestoringStreams())
        throw new Unavailable('The event log is being restored. Connect again in a moment.');
      this.known = { stored: await this.configMaps.get(EVENT_IDS_CONFIG_MAP) };
    } catch (error) {
      if (error instanceof Unavailable || !this.known) throw error;
    }
    return this.known.stored;
  }

  /** Nothing tells at which event an older copy ends, so the whole log gets new ids, and subscribers read it again. */
  private async checkLog(stored: ConfigMap | undefined): Promise<IdOffset[]> {
    const offsets = parseIdOffsets(stored?.data);
    const records = [storedLastSent(stored), this.lastSent].flatMap((sent) =>
      sent?.offset === newestOffset(offsets) ? [sent] : [],
    );
    if (!(await Promise.all(records.map((sent) => this.isLost(sent)))).includes(true)) return offsets;
    const renewed = withNewOffset(offsets, 0, this.clock.now());
    await this.write(stored, { offsets: JSON.stringify(renewed) });
    this.logger.warn('the event log has lost events that were sent, so subscribers will read it from its start');
    return renewed;
  }

  private async isLost({ sequence, eventId }: LastSent): Promise<boolean> {
    // The end is read first. An event that is missing although the log had reached it has aged out.
    const end = await this.eventLog.lastPosition();
    const logged = await this.eventLog.at(sequence);
    return logged ? logged.event.id !== eventId : sequence > end;
  }

  private async keepSaved(): Promise<void> {
    const { signal } = this.stopping;
    let saved: LastSent | undefined;
    for (let sent = this.lastSent; sent && sent !== saved; sent = this.lastSent) {
      try {
        const stored = await this.configMaps.get(EVENT_IDS_CONFIG_MAP);
        if (isNewer(sent, storedLastSent(stored))) await this.write(stored, { lastSent: JSON.stringify(sent) });
        saved = sent;
      } catch (error) {
        if (!isStaleWriteError(error)) this.logger.warnThrottled('cannot record the last event that was sent', error);
        if (signal.aborted) break;
      }
      await delay(SAVE_INTERVAL_MS, undefined, { signal }).catch(() => undefined);
    }
    this.saving = undefined;
  }

  private async write(stored: ConfigMap | undefined, data: Record<string, string>): Promise<void> {
    const written = await (stored
      ? this.configMaps.patch(stored, { data })
      : this.configMaps.create({ metadata: { name: EVENT_IDS_CONFIG_MAP }, data }));
    this.known = { stored: written };
  }
}

function isNewer(sent: LastSent, other: LastSent | undefined): boolean {
  return !other || (sent.offset - other.offset || sent.sequence - other.sequence) > 0;
}
