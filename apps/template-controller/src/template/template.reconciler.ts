import { Injectable } from '@nestjs/common';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { KubeEventRecorder, type RequeueAt, updateStatusIfChanged } from '@kimo/controller';
import { type ChallengeTemplate, TEMPLATE_KIND, type TemplateStatus, withCondition } from '@kimo/crd';
import {
  checkOfTarget,
  exceptionsOf,
  isLiveInstance,
  isSpare,
  SOLVABLE_CONDITION,
  solvableCondition,
  type TemplateProblem,
  templateProblems,
} from '@kimo/domain';
import { isKubeError } from '@kimo/kube';
import { Clock } from '@kimo/service';
import { TemplateControllerConfig } from '../template-controller.config';
import { ConfigCopiesService } from './config-copies.service';
import { FlagSecretService } from './flag-secret.service';
import { decideReadiness } from './readiness';
import { planRevision } from './revision-plan';
import { RevisionService } from './revision.service';
import { SlotService } from './slot.service';

// A refusal usually comes from a full ResourceQuota, and no watch reports when that has room again.
const RETRY_COPY_MS = 5_000;

interface RevisionResult {
  readonly problems: readonly TemplateProblem[];
  /** Absent while there are problems. The status then keeps the last revision that was stored. */
  readonly stored?: Pick<TemplateStatus, 'revision' | 'contentDigest'>;
  readonly retryAt?: RequeueAt;
}

/** Writes a template's status: whether the template is valid, its current revision, its counts and its slots. */
@Injectable()
export class TemplateReconciler {
  constructor(
    private readonly config: TemplateControllerConfig,
    private readonly templateCache: TemplateCache,
    private readonly instances: InstanceCache,
    private readonly flagSecrets: FlagSecretService,
    private readonly content: ConfigCopiesService,
    private readonly revisions: RevisionService,
    private readonly slots: SlotService,
    private readonly recorder: KubeEventRecorder,
    private readonly clock: Clock,
  ) {}

  async reconcile(name: string): Promise<RequeueAt> {
    const template = this.templateCache.templates.get(name);
    if (!template || template.metadata.deletionTimestamp) return undefined;
    const { metadata, spec, status: before } = template;

    const { problems, stored, retryAt } = await this.checkAndStoreRevision(template);
    const solver = await this.solverStatusOf(template, stored?.revision);
    const { ready, reason, message, revision } = decideReadiness({
      problems,
      newestRevision: stored?.revision,
      currentRevision: before?.revision,
      gate: spec.check?.gate
        ? { passedRevision: this.usablePassedRevision(template), check: checkOfTarget(solver) }
        : undefined,
    });

    const instances = this.instances.ofTemplate(name);
    const now = this.clock.now();
    const conditions = withCondition(
      before?.conditions,
      { type: 'Ready', isTrue: ready, reason, message },
      metadata.generation,
      now,
    );
    const updated = await updateStatusIfChanged(this.templateCache.templates, template, {
      ...before,
      ...solver,
      ready,
      message,
      revision,
      contentDigest: (stored ?? before)?.contentDigest,
      instanceCount: instances.filter((instance) => isLiveInstance(instance) && !isSpare(instance)).length,
      readySpares: revision && ready ? this.instances.claimable(revision).length : 0,
      slots: await this.slots.nextSlots(template, instances),
      conditions: spec.check
        ? withCondition(conditions, solvableCondition(solver), metadata.generation, now)
        : conditions.filter(({ type }) => type !== SOLVABLE_CONDITION),
    });

    if (problems.length > 0 && message !== before?.message)
      this.recorder.warn(TEMPLATE_KIND, template, reason, message);
    await this.revisions.deleteUnusedRevisions(updated, instances);
    return retryAt;
  }

  /** The check controller writes `check`. That result is dropped here when the solver is removed. */
  private async solverStatusOf(
    { spec, status }: ChallengeTemplate,
    revision: string | undefined,
  ): Promise<Pick<TemplateStatus, 'check' | 'checkTarget'>> {
    if (!spec.check) return { check: undefined, checkTarget: undefined };
    const checkTarget = revision ? { revision, solverDigest: await this.content.digestSolver(spec) } : undefined;
    return { check: status?.check, checkTarget };
  }

  /** A revision that has passed is of no use once it is deleted, or needs an exception that the install has withdrawn. */
  private usablePassedRevision({ status }: ChallengeTemplate): string | undefined {
    const passed = this.revisions.all.get(status?.check?.passedRevision ?? '');
    const { allowedExceptions } = this.config.operatorPolicy;
    const needed = passed?.data.containers.flatMap(({ security }) => exceptionsOf(security)) ?? [];
    return needed.every(({ name }) => allowedExceptions.includes(name)) ? passed?.metadata.name : undefined;
  }

  private async checkAndStoreRevision(template: ChallengeTemplate): Promise<RevisionResult> {
    const { spec } = template;
    const flag = await this.flagSecrets.checkFlag(spec);
    const content = await this.content.checkContent(spec);
    const plan = planRevision(template, flag.fingerprint, content.digest);
    const problems = [
      ...templateProblems(spec, this.config.operatorPolicy),
      ...flag.problems,
      // A revision of an older KIMO needs no copies, so a value that was missing before the upgrade drains no pool.
      ...(plan.hasCopies ? content.problems : []),
    ];
    if (problems.length > 0) return { problems };
    const revision = await this.revisions.ensureRevision(template, plan);
    try {
      if (plan.hasCopies) await this.content.ensureCopies(revision, content);
    } catch (error) {
      if (!isKubeError(error, 403)) throw error;
      const message = `names values that cannot be copied for its revision: ${error.message}`;
      return { problems: [{ reason: 'CopyRefused', path: [], message }], retryAt: this.clock.now() + RETRY_COPY_MS };
    }
    return { problems, stored: { revision: plan.name, contentDigest: content.digest } };
  }
}
