import { Injectable } from '@nestjs/common';
import {
  ADMISSION_GRACE_MS,
  type AdmissionDecision,
  AdmissionService,
  type AdmissionTerms,
  type LedgerEntry,
  readAdmissionTerms,
} from '@kimo/admission';
import { isTemplateInScope, type Principal } from '@kimo/backend';
import { InstanceCache } from '@kimo/caches';
import type { ChallengeInstance, ChallengeTemplate, InstanceMode, InstanceSpec } from '@kimo/crd';
import { instanceModeOf, isAdmissionRefused, isSameOwner } from '@kimo/domain';
import { isStaleWriteError } from '@kimo/kube';
import { Clock } from '@kimo/service';
import { verifyPowSolution } from '../pow/puzzle';
import { TemplatesService } from '../templates/templates.service';
import {
  proofOfWorkSpent,
  quotaExceeded,
  type QuotaHolder,
  retryableStartFailure,
  templatePaused,
} from './start-refusals';
import type { StartRequest } from './start-request';

/** The owner already has a live instance of the template. */
interface Duplicate {
  readonly existing: ChallengeInstance;
}

/** A start's two uses of the team's ledger: a dry run before the instance is written, and admission after. */
@Injectable()
export class StartAdmission {
  constructor(
    private readonly admission: AdmissionService,
    private readonly instances: InstanceCache,
    private readonly templates: TemplatesService,
    private readonly clock: Clock,
  ) {}

  /** Throws if the start would be refused. An owner gets an existing instance back despite a pause or a missing proof. */
  async precheck(
    { caller, powSolution, admitBy }: StartRequest,
    template: ChallengeTemplate,
    spec: InstanceSpec,
  ): Promise<Duplicate | { terms: AdmissionTerms }> {
    const mode = instanceModeOf(template.spec);
    const withoutProof = await this.admission.dryRun({ spec, mode, admitBy });
    if (withoutProof.is !== 'duplicate' && template.spec.paused && !spec.preview) throw templatePaused();
    if (withoutProof.is !== 'admitted') return this.getDuplicateOrThrow(caller, withoutProof);

    const proof =
      powSolution === 'exempt' ? undefined : verifyPowSolution(template, caller, powSolution, this.clock.now());
    const withProof = proof ? await this.admission.dryRun({ spec, mode, proof }) : withoutProof;
    return withProof.is === 'admitted' ? { terms: { proof, admitBy } } : this.getDuplicateOrThrow(caller, withProof);
  }

  /**
   * Admits the instance and returns nothing. An instance that is not admitted is deleted, and the result is then a
   * duplicate or a thrown refusal. `writeBeganAt` is the `performance.now()` from before the instance was written.
   */
  async admit(
    { caller }: StartRequest,
    instance: ChallengeInstance,
    mode: InstanceMode,
    writeBeganAt: number,
  ): Promise<Duplicate | undefined> {
    const decision = await this.admitOrDelete(instance, mode).catch(async (error: unknown) => {
      // A platform takes an error to mean that nothing has started, so the instance controller must not admit it later.
      if (readAdmissionTerms(instance).admitBy)
        await this.refuseAndDelete(instance, 'Its start failed.').catch(() => false);
      throw error;
    });
    if (decision.is !== 'admitted') return this.getDuplicateOrThrow(caller, decision);
    // After the grace period the instance controller decides admission itself, and it may be refusing this instance.
    const isLate = performance.now() - writeBeganAt > ADMISSION_GRACE_MS / 2;
    if (isLate && !(await this.admission.confirmLateAdmission(instance))) throw retryableStartFailure();
    return undefined;
  }

  /** Returns false if the instance has changed since it was read, as it does when the instance controller admits it. */
  async refuseAndDelete(instance: ChallengeInstance, reason: string): Promise<boolean> {
    try {
      await this.instances.all.delete(await this.admission.refuse(instance, reason));
      return true;
    } catch (error) {
      if (isStaleWriteError(error)) return false;
      throw error;
    }
  }

  private async admitOrDelete(instance: ChallengeInstance, mode: InstanceMode): Promise<AdmissionDecision> {
    let latest: ChallengeInstance | undefined = instance;
    while (latest && !isAdmissionRefused(latest)) {
      const decision = await this.admission.admit(latest, { mode });
      if (decision.is === 'admitted' || (await this.refuseAndDelete(latest, decision.is))) return decision;
      latest = await this.instances.all.fetch(instance.metadata.name);
    }
    throw retryableStartFailure();
  }

  private async getDuplicateOrThrow(
    caller: Principal,
    decision: Exclude<AdmissionDecision, { is: 'admitted' }>,
  ): Promise<Duplicate> {
    if (decision.is === 'proofSpent') throw proofOfWorkSpent();
    if (decision.is === 'tooLate') throw retryableStartFailure();
    if (decision.is === 'overQuota')
      throw quotaExceeded(
        this.admission.quota,
        decision.entries.map((entry) => this.toQuotaHolder(caller, entry)),
      );
    const { name } = decision.of;
    const existing = this.instances.all.get(name) ?? (await this.instances.all.fetch(name));
    if (!existing) throw retryableStartFailure();
    return { existing };
  }

  private toQuotaHolder(caller: Principal, { name, template, player }: LedgerEntry): QuotaHolder {
    const isVisible = this.templates.isOpen(template) && isTemplateInScope(caller, template);
    const spec = isVisible ? this.templates.find(template)?.spec : undefined;
    if (!spec) return { name };
    const mayStop = caller.admin || isSameOwner(instanceModeOf(spec), player, caller.player);
    const teammate = mayStop ? undefined : (this.instances.all.get(name)?.spec.playerName ?? player);
    return { name, challenge: spec.displayName ?? template, teammate };
  }
}
