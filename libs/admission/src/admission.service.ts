import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import type { ChallengeInstance } from '@kimo/crd';
import {
  ANNOTATIONS,
  hasRecordedEvents,
  isAdmissionRefused,
  isLiveInstance,
  LABELS,
  ledgerName,
  withNextStatus,
} from '@kimo/domain';
import { isStaleWriteError, type Lease, LEASES, type ResourceCache } from '@kimo/kube';
import { isSameJson } from '@kimo/primitives';
import { Clock, InformerFactory } from '@kimo/service';
import { AdmissionConfig } from './admission.config';
import { readAdmissionTerms } from './admission-terms';
import {
  type AdmissionRequest,
  type AdmissionDecision,
  decideAdmission,
  type LedgerEntry,
  ledgerEntryOf,
  type Ledger,
  LEDGER_ANNOTATION,
  PROOF_MARGIN_MS,
  readLedger,
} from './ledger';

/** How long the instance controller leaves an admission to the gateway that created the instance. */
export const ADMISSION_GRACE_MS = 5_000;
// Each conflict means that another write succeeded, so only a flood of starts by one team uses up the retries.
const MAX_RETRIES = 20;

type ReadMode = 'cached' | 'uncached';

/**
 * Enforces each team's quota, and one instance of a template for each owner, exactly and across replicas.
 *
 * Counting instances cannot do that: two replicas could both count two, and both create a third. So each team has a
 * ledger, a Lease that lists its admitted instances. A write to the ledger carries the resourceVersion that the decision
 * was made from, so of two racing admissions one gets a 409 and decides again. No lock is held, so none can stick.
 *
 * An instance is created first and admitted afterwards, and gets no workload until its ledger lists it. In the other
 * order, an entry without an instance could be a start in progress or the remains of a crash, and only a timeout could
 * tell which. In this order, an entry whose instance is missing is always safe to drop. If the gateway dies between
 * the two writes, the instance controller admits or refuses the instance after ADMISSION_GRACE_MS.
 */
@Injectable()
export class AdmissionService {
  /** Ledgers are Leases, because a Role for Leases grants nothing else in this namespace. */
  readonly ledgers: ResourceCache<Lease>;
  readonly quota: number;

  constructor(
    config: AdmissionConfig,
    informers: InformerFactory,
    private readonly instances: InstanceCache,
    private readonly clock: Clock,
  ) {
    this.quota = config.maxInstancesPerTeam;
    this.ledgers = informers.watch(LEASES, { labelSelector: LABELS.ledger });
  }

  /** Only admitted instances get events, so an instance with an event needs no ledger entry as proof. */
  isAdmitted(
    instance: ChallengeInstance,
    lease: Lease | undefined = this.ledgers.get(ledgerName(instance.spec)),
  ): boolean {
    return hasRecordedEvents(instance) || readLedger(lease).entries.some(({ uid }) => uid === instance.metadata.uid);
  }

  /** What `admit` would decide, so that a start that would be refused creates no instance. Writes no ledger. */
  dryRun(request: AdmissionRequest): Promise<AdmissionDecision> {
    return this.decideAndRecord(request);
  }

  /** Adds the instance to its ledger if the rules allow. Safe to repeat, and to run in several processes at once. */
  admit(instance: ChallengeInstance, { mode }: Pick<AdmissionRequest, 'mode'>): Promise<AdmissionDecision> {
    return this.decideAndRecord({ ...readAdmissionTerms(instance), mode, spec: instance.spec }, instance);
  }

  /** Marks the instance as refused. Fails with 409 if the instance has changed, as it does once it is admitted. */
  refuse(instance: ChallengeInstance, reason: string): Promise<ChallengeInstance> {
    return this.instances.all.patch(instance, { metadata: { annotations: { [ANNOTATIONS.refused]: reason } } });
  }

  /**
   * Whether an admission that a slow gateway made still holds.
   *
   * After ADMISSION_GRACE_MS the instance controller decides too. It may have found the ledger full just before a place
   * came free and the gateway took it, and be about to refuse the instance. Reading the instance would miss a refusal
   * that is still on its way. So this method writes to the instance: either the refusal came first and is seen here,
   * or the refusal carries an old resourceVersion and fails.
   */
  async confirmLateAdmission({ metadata: { name } }: ChallengeInstance): Promise<boolean> {
    const { all } = this.instances;
    for (let retries = 0; ; retries++) {
      const latest = await all.fetch(name);
      if (!latest || isAdmissionRefused(latest)) return false;
      if (hasRecordedEvents(latest)) return true;
      try {
        await all.patch(latest, { metadata: { annotations: { [ANNOTATIONS.admittedLate]: 'true' } } });
        return true;
      } catch (error) {
        if (!isStaleWriteError(error) || retries >= MAX_RETRIES) throw error;
      }
    }
  }

  /**
   * Removes ended instances and expired proofs from a ledger, and deletes a ledger that is empty. Returns the time by
   * which the remaining proofs will all have expired.
   */
  async pruneLedger(name: string): Promise<number | undefined> {
    const lease = this.ledgers.get(name);
    if (!lease) return undefined;
    const stored = readLedger(lease);
    const pruned = await this.dropEnded(stored, 'cached');
    const { entries, spent } = pruned;
    if (entries.length + spent.length === 0) await this.ledgers.delete(lease, { ifUnchanged: true });
    else if (!isSameJson(pruned, stored)) await this.writeLedger(name, lease, pruned);
    return spent.length > 0 ? Math.max(...spent.map(({ expiresAt }) => expiresAt + PROOF_MARGIN_MS)) : undefined;
  }

  /**
   * The first attempt reads the caches. A wrong "yes" from a stale cache is harmless, because the version-checked write
   * then fails. A "no" writes nothing, so nothing would catch a wrong one: a team that has just stopped an instance
   * would be told that its quota is full. Therefore only an attempt with uncached reads may refuse.
   */
  private async decideAndRecord(request: AdmissionRequest, instance?: ChallengeInstance): Promise<AdmissionDecision> {
    const name = ledgerName(request.spec);
    for (let retries = 0; ; retries++) {
      const reads: ReadMode = retries === 0 ? 'cached' : 'uncached';
      try {
        const lease = reads === 'cached' ? this.ledgers.get(name) : await this.ledgers.fetch(name);
        if (instance && this.isAdmitted(instance, lease)) return { is: 'admitted' };
        const ledger = await this.dropEnded(this.addUnlistedInstances(name, readLedger(lease)), reads);
        const decision = decideAdmission(ledger, request, this.quota, this.clock.now());
        if (decision.is !== 'admitted' && reads === 'cached') continue;
        if (decision.is === 'admitted' && instance) {
          const spent = request.proof ? [...ledger.spent, request.proof] : ledger.spent;
          await this.writeLedger(name, lease, { entries: [...ledger.entries, ledgerEntryOf(instance)], spent });
        }
        // Another process may have admitted this very instance since the caller read it.
        const isOwnEntry = decision.is === 'duplicate' && decision.of.uid === instance?.metadata.uid;
        return isOwnEntry ? { is: 'admitted' } : decision;
      } catch (error) {
        if (!isStaleWriteError(error) || retries >= MAX_RETRIES) throw error;
      }
    }
  }

  /** Admitted live instances count even when their ledger was deleted, or was left out of a backup. */
  private addUnlistedInstances(name: string, { entries, spent }: Ledger): Ledger {
    const isListed = ({ metadata }: ChallengeInstance): boolean => entries.some(({ uid }) => uid === metadata.uid);
    const unlisted = this.instances
      .ofLedger(name)
      .filter((instance) => hasRecordedEvents(instance) && isLiveInstance(instance) && !isListed(instance));
    const unlistedProofs = unlisted.flatMap((instance) => readAdmissionTerms(instance).proof ?? []);
    return { entries: [...entries, ...unlisted.map(ledgerEntryOf)], spent: [...spent, ...unlistedProofs] };
  }

  private async dropEnded({ entries, spent }: Ledger, reads: ReadMode): Promise<Ledger> {
    const isLive = await Promise.all(entries.map((entry) => this.countsTowardQuota(entry, reads)));
    return {
      entries: entries.filter((_, index) => isLive[index]),
      spent: spent.filter(({ expiresAt }) => expiresAt + PROOF_MARGIN_MS > this.clock.now()),
    };
  }

  private async countsTowardQuota({ name, uid }: LedgerEntry, reads: ReadMode): Promise<boolean> {
    const { all } = this.instances;
    const cached = all.get(name);
    // An instance that the cache lacks may just be new, so the API server is asked. An instance that has ended never
    // comes back, so the cache is always trusted on that.
    const trustsCache = cached?.metadata.uid === uid && (reads === 'cached' || !isLiveInstance(cached));
    const instance = trustsCache ? cached : await all.fetch(name);
    if (instance?.metadata.uid !== uid || !isLiveInstance(instance)) return false;
    if (reads === 'cached' || withNextStatus(instance, this.clock.now()).status.phase !== 'Expired') return true;
    // The instance is past its expiry, but an extension could still be written. A version-checked delete rules that out.
    await all.delete(instance, { ifUnchanged: true });
    return false;
  }

  private async writeLedger(name: string, lease: Lease | undefined, ledger: Ledger): Promise<void> {
    const metadata = {
      labels: { [LABELS.ledger]: 'true' },
      annotations: { [LEDGER_ANNOTATION]: JSON.stringify(ledger) },
    };
    // This is a patch, because a PUT would create a deleted Lease again instead of failing.
    await (lease ? this.ledgers.patch(lease, { metadata }) : this.ledgers.create({ metadata: { name, ...metadata } }));
  }
}
