import { Injectable } from '@nestjs/common';
import {
  ANNOTATIONS,
  type ChallengeInstance,
  isAnnounced,
  isLive,
  isRefused,
  LABELS,
  projected,
  sameJson,
} from '@kimo/api';
import { type Collection, isStale, type Lease, LEASES } from '@kimo/kube';
import { Env, Watches } from '@kimo/service';
import { Instances } from './instances';
import {
  type Application,
  type Decision,
  decide,
  type Entry,
  entryOf,
  type Ledger,
  LEDGER_ANNOTATION,
  ledgerName,
  readLedger,
} from './ledger';

/** How long the instance controller leaves an admission to the gateway that began it. */
export const ADMISSION_GRACE_MS = 5_000;
// Each lost round is another writer's progress, so only a flood of starts by one team gets this far.
const MAX_ROUNDS = 20;
// Replicas' clocks differ a little, and a proof must stay spent until it has expired on all of them.
const PROOF_MARGIN_MS = 30_000;

/** Admission: an instance is created first, and counts only once its owner's ledger names it. Nothing is ever locked. */
@Injectable()
export class Ledgers {
  /** Leases, because a Role for them grants nothing else in this namespace. */
  readonly leases: Collection<Lease>;
  readonly quota: number;

  constructor(
    env: Env,
    watches: Watches,
    private readonly instances: Instances,
  ) {
    this.quota = env.integer('KIMO_MAX_INSTANCES_PER_TEAM', 1, 500) ?? 3;
    this.leases = watches.watch(LEASES, { labelSelector: LABELS.ledger });
  }

  isAdmitted(
    instance: ChallengeInstance,
    lease: Lease | undefined = this.leases.get(ledgerName(instance.spec)),
  ): boolean {
    return isAnnounced(instance) || readLedger(lease).entries.some(({ uid }) => uid === instance.metadata.uid);
  }

  /** What admission would say, before anything is created for it. */
  preview(application: Application): Promise<Decision> {
    return this.settle(application);
  }

  /** Safe to repeat, and to run in several processes at once. */
  admit(instance: ChallengeInstance, terms: Omit<Application, 'spec'>): Promise<Decision> {
    return this.settle({ ...terms, spec: instance.spec }, instance);
  }

  /** Fails with a conflict if the instance has changed, as it does when somebody else admits it after all. */
  refuse(instance: ChallengeInstance, why: string): Promise<ChallengeInstance> {
    return this.instances.all.patch(instance, { metadata: { annotations: { [ANNOTATIONS.refused]: why } } });
  }

  /**
   * Whether a late admission stands. Somebody may have read the ledger before it, and be about to refuse the instance.
   * A write to the instance makes that refusal fail, where a read would miss it.
   */
  async confirm({ metadata: { name } }: ChallengeInstance): Promise<boolean> {
    const { all } = this.instances;
    for (let round = 0; ; round++) {
      const fresh = await all.fetch(name);
      if (!fresh || isRefused(fresh)) return false;
      if (isAnnounced(fresh)) return true;
      try {
        await all.patch(fresh, { metadata: { annotations: { [ANNOTATIONS.admittedLate]: 'true' } } });
        return true;
      } catch (error) {
        if (!isStale(error) || round >= MAX_ROUNDS) throw error;
      }
    }
  }

  /** Drops what has ended, and the ledger itself once it is empty. Gives the time when a spent proof can go. */
  async sweep(name: string): Promise<number | undefined> {
    const lease = this.leases.get(name);
    if (!lease) return undefined;
    const { entries, spent } = await this.current(lease, readLedger(lease).entries, false);
    if (entries.length + spent.length === 0) await this.leases.delete(lease, { ifUnchanged: true });
    else if (!sameJson({ entries, spent }, readLedger(lease))) await this.store(name, lease, { entries, spent });
    return spent.length > 0 ? Math.max(...spent.map(({ expiresAt }) => expiresAt + PROOF_MARGIN_MS)) : undefined;
  }

  /** The cache may say yes, which the write then checks. Only uncached reads may say no. */
  private async settle(application: Application, instance?: ChallengeInstance): Promise<Decision> {
    const name = ledgerName(application.spec);
    for (let round = 0; ; round++) {
      const fresh = round > 0;
      try {
        const lease = fresh ? await this.leases.fetch(name) : this.leases.get(name);
        if (instance && this.isAdmitted(instance, lease)) return { is: 'admitted' };
        const ledger = await this.current(lease, this.claimants(name, lease), fresh);
        const decision = decide(ledger, application, this.quota);
        if (decision.is !== 'admitted' && !fresh) continue;
        if (decision.is === 'admitted' && instance) {
          const spent = application.proof ? [...ledger.spent, application.proof] : ledger.spent;
          await this.store(name, lease, { entries: [...ledger.entries, entryOf(instance)], spent });
        }
        return decision.is === 'duplicate' && decision.of.uid === instance?.metadata.uid
          ? { is: 'admitted' }
          : decision;
      } catch (error) {
        if (!isStale(error) || round >= MAX_ROUNDS) throw error;
      }
    }
  }

  /** Running instances count even when their ledger was deleted, or left out of a backup. */
  private claimants(name: string, lease: Lease | undefined): Entry[] {
    const { entries } = readLedger(lease);
    const unlisted = this.instances
      .underLedger(name)
      .filter((each) => isAnnounced(each) && isLive(each) && !entries.some(({ uid }) => uid === each.metadata.uid));
    return [...entries, ...unlisted.map(entryOf)];
  }

  private async current(lease: Lease | undefined, entries: readonly Entry[], fresh: boolean): Promise<Ledger> {
    const live = await Promise.all(entries.map((entry) => this.stillCounts(entry, fresh)));
    const spent = readLedger(lease).spent.filter(({ expiresAt }) => expiresAt + PROOF_MARGIN_MS > Date.now());
    return { entries: entries.filter((_, at) => live[at]), spent };
  }

  private async stillCounts({ name, uid }: Entry, fresh: boolean): Promise<boolean> {
    const { all } = this.instances;
    const cached = all.get(name);
    // Absence from a cache proves nothing.
    const instance = cached?.metadata.uid === uid && (!fresh || !isLive(cached)) ? cached : await all.fetch(name);
    if (instance?.metadata.uid !== uid || !isLive(instance)) return false;
    if (!fresh || projected(instance, Date.now()).status.phase !== 'Expired') return true;
    // Its time is up, but an extension could still land. Deleting it first settles that.
    await all.delete(instance, { ifUnchanged: true });
    return false;
  }

  private async store(name: string, lease: Lease | undefined, ledger: Ledger): Promise<void> {
    const metadata = {
      labels: { [LABELS.ledger]: 'true' },
      annotations: { [LEDGER_ANNOTATION]: JSON.stringify(ledger) },
    };
    // A patch, because a PUT would bring a deleted Lease back.
    await (lease ? this.leases.patch(lease, { metadata }) : this.leases.create({ metadata: { name, ...metadata } }));
  }
}
