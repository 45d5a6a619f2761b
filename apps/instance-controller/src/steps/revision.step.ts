import { Injectable } from '@nestjs/common';
import { TemplateCache } from '@kimo/caches';
import { earliest } from '@kimo/controller';
import { type ChallengeInstance, type ChallengeTemplate, currentCondition } from '@kimo/crd';
import {
  countsTowardCap,
  instanceModeOf,
  isShared,
  isSpare,
  readyRevision,
  type Reason,
  requestedAt,
  templateUidOf,
  withoutDefaultProbePeriods,
} from '@kimo/domain';
import { QUEUED, storedReport, type WorkloadReport } from '../observe/workload-report';
import { isWaitingForSlot } from '../slot-check';
import { RevisionCache } from './revision-cache';
import { type ReconcileContext, POLL_INTERVAL_MS, type Step, type StepResult } from './step';

// How long the template controller gets to answer before a player is told of the wait.
const TEMPLATE_CONTROLLER_GRACE_MS = 2_000;

interface Wait {
  readonly report: WorkloadReport;
  /** Another controller is about to end the wait, so it is not worth a status write or an event yet. */
  readonly isBrief?: boolean;
}

type RevisionChoice = { readonly revision: string } | Wait;

/** Chooses and loads the revision to run. A new instance waits here for its template, its round and its slot. */
@Injectable()
export class RevisionStep implements Step {
  constructor(
    private readonly templateCache: TemplateCache,
    private readonly revisions: RevisionCache,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const { instance } = context;
    const choice = this.chooseRevision(context);
    if ('report' in choice) return this.wait(choice, context);
    const { revision } = choice;
    const stored = (this.revisions.all.get(revision) ?? (await this.revisions.all.fetch(revision)))?.data;
    // The revision was garbage-collected with its template. The lifecycle controller will end the instance.
    if (!stored) {
      const { workload } = instance.status;
      return { stop: true, report: workload ? storedReport(workload) : { state: 'Creating' } };
    }
    const template = this.templateCache.templates.get(instance.spec.templateRef);
    return { inputs: { instance, revision, revisionSpec: withoutDefaultProbePeriods(stored, template?.spec) } };
  }

  /** A live instance keeps its revision, and only a reset moves the instance to the newest revision. */
  private chooseRevision({ instance, now }: ReconcileContext): RevisionChoice {
    const { templateRef, resetCount } = instance.spec;
    const { templateRevision, revisionResetCount, workload } = instance.status;
    const template = this.templateCache.templates.get(templateRef);
    if (!templateRevision) return chooseFirstRevision(instance, template, this.templateCache.isOpen(templateRef, now));
    if (revisionResetCount === resetCount) return { revision: templateRevision };
    // A reset often follows an edit of the template so closely that the template controller has not checked the edit.
    const isUnchecked = template && !currentCondition(template, 'Ready');
    if (isUnchecked && workload && now < Date.parse(workload.since) + TEMPLATE_CONTROLLER_GRACE_MS)
      return { report: storedReport(workload) };
    return { revision: template?.status?.revision ?? templateRevision };
  }

  private wait({ report, isBrief }: Wait, { instance, now }: ReconcileContext): StepResult {
    const { spec, status } = instance;
    const reportAt = requestedAt(instance) + TEMPLATE_CONTROLLER_GRACE_MS;
    if (isBrief && now < reportAt && !status.workload) return { stop: true, requeueAt: reportAt };
    const pollAt = status.templateRevision === undefined ? undefined : now + POLL_INTERVAL_MS;
    return { stop: true, report, requeueAt: earliest(pollAt, this.templateCache.nextChange(spec.templateRef, now)) };
  }
}

function pending(reason: Reason, message: string, detail?: string): WorkloadReport {
  return { state: 'Pending', reason, message, detail };
}

function chooseFirstRevision(
  instance: ChallengeInstance,
  template: ChallengeTemplate | undefined,
  isOpen: boolean,
): RevisionChoice {
  const templateUid = templateUidOf(instance);
  if (!template || template.metadata.deletionTimestamp || (templateUid && templateUid !== template.metadata.uid))
    return { report: pending('TemplateMissing', 'Its challenge does not exist.'), isBrief: templateUid !== undefined };
  const { spec, status } = template;
  const { checkRevision } = instance.spec;
  // A check runs whatever the round, the cap and the gate say, but only a revision that the template controller accepts.
  if (checkRevision !== undefined && checkRevision === status?.checkTarget?.revision)
    return { revision: checkRevision };
  const revision = checkRevision === undefined ? readyRevision(template) : undefined;
  if (!revision) {
    const report = pending('TemplateNotReady', 'Its challenge is not ready yet.', status?.message);
    return { report, isBrief: !currentCondition(template, 'Ready') };
  }
  if (!isOpen && !isSpare(instance) && !instance.spec.preview)
    return { report: pending('TemplateClosed', 'Its round is not open.') };
  if (isShared(instance) && !instance.spec.preview && instanceModeOf(spec) !== 'shared')
    return { report: pending('TeamRequired', 'It needs a team, because its challenge is not shared.') };
  if (countsTowardCap(instance) && isWaitingForSlot(template, instance))
    return { report: QUEUED.capacity, isBrief: (status?.slots?.length ?? 0) < (spec.maxInstances ?? 0) };
  return { revision };
}
