import { Injectable } from '@nestjs/common';
import { ADMISSION_GRACE_MS, AdmissionService } from '@kimo/admission';
import { TemplateCache } from '@kimo/caches';
import type { ChallengeInstance } from '@kimo/crd';
import { ANNOTATIONS, instanceModeOf, isSpare, requestedAt } from '@kimo/domain';
import { FlagReader } from '../children/flag-reader.service';
import type { ReconcileContext, Step, StepResult } from './step';

/**
 * Waits until the instance is in its team's ledger. The gateway normally writes that entry. This step decides for an
 * instance that was made with kubectl, or whose gateway died half way.
 */
@Injectable()
export class AdmissionStep implements Step {
  constructor(
    private readonly admission: AdmissionService,
    private readonly templateCache: TemplateCache,
    private readonly flags: FlagReader,
  ) {}

  async run({ stored, now }: ReconcileContext): Promise<StepResult> {
    if (isSpare(stored) || this.admission.isAdmitted(stored)) return {};
    const isFromGateway = stored.metadata.annotations?.[ANNOTATIONS.requestId] !== undefined;
    const graceEndsAt = requestedAt(stored) + ADMISSION_GRACE_MS;
    // A request time far in the future comes from a wrong clock, and is not waited for.
    if (isFromGateway && now < graceEndsAt && graceEndsAt - now <= 2 * ADMISSION_GRACE_MS)
      return { stop: true, requeueAt: graceEndsAt };
    const refusal = await this.tryToAdmit(stored, isFromGateway);
    if (refusal) await this.admission.refuse(stored, refusal);
    return { stop: true };
  }

  /** Returns the message of the refusal, or nothing if the instance is now admitted. */
  private async tryToAdmit(instance: ChallengeInstance, isFromGateway: boolean): Promise<string | undefined> {
    const { templateRef, flagSecretRef } = instance.spec;
    const template = this.templateCache.templates.get(templateRef);
    // A flag that came with the request is lost if the gateway died before it stored the Secret.
    if (isFromGateway && flagSecretRef && !(await this.flags.read(flagSecretRef))) return 'Its flag never arrived.';
    const decision = await this.admission.admit(instance, {
      mode: template ? instanceModeOf(template.spec) : 'perTeam',
    });
    switch (decision.is) {
      case 'admitted':
        return undefined;
      case 'duplicate':
        return `Its owner already has ${decision.of.name}.`;
      case 'overQuota':
        return `Its team already has ${this.admission.quota} instances.`;
      case 'proofSpent':
        return 'Its proof of work was used for another instance.';
      case 'tooLate':
        return 'Its start took too long.';
    }
  }
}
