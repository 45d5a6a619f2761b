import { Injectable } from '@nestjs/common';
import { KubeEventRecorder, type RequeueAt } from '@kimo/controller';
import {
  type ChallengeInstance,
  type ChallengeTemplate,
  type CheckStatus,
  type CheckTarget,
  currentCondition,
  TEMPLATE_KIND,
  type TemplateSpec,
  withCondition,
} from '@kimo/crd';
import { checkTargetOf, hasStarted, isBeingRemoved, isCheckInstance, solvableCondition } from '@kimo/domain';
import type { Pod } from '@kimo/kube';
import { toTimestamp } from '@kimo/primitives';
import { Clock, Logger } from '@kimo/service';
import { CheckCaches } from '../check-caches';
import { nextCheckInstanceName, requestCountAtStart, timeLimitsOf } from '../check-instance';
import { CheckMetrics } from '../check-metrics';
import { SolverLauncher } from '../solver/solver-launcher.service';
import { solverName } from '../solver/solver-metadata';
import { CheckOutputReader, KEPT_CHARACTERS } from './check-output-reader.service';
import { maskedTail } from './container-output';
import { judgeUnstartedInstance } from './instance-outcome';
import { type Outcome, outcome, solverNotStarted, type Undecided } from './outcome';
import { judgeSolver, judgeUnstartedSolver, solverStartedAt } from './solver-outcome';

const MAX_MESSAGE_CHARACTERS = 1_000;

type Finished = Outcome & Pick<CheckStatus, 'output' | 'challengeLog'>;

/** The target of the template's next check, if this instance was made for that check. */
function targetFor({ metadata }: ChallengeInstance, template: ChallengeTemplate | undefined): CheckTarget | undefined {
  const target = template && checkTargetOf(template);
  return target && nextCheckInstanceName(template, target) === metadata.name ? target : undefined;
}

/**
 * Runs one check: waits for its instance, starts the solver, stores the result, and deletes the instance. All of a
 * check's state is in Kubernetes, so any replica can go on from any point.
 */
@Injectable()
export class CheckReconciler {
  constructor(
    private readonly caches: CheckCaches,
    private readonly launcher: SolverLauncher,
    private readonly reader: CheckOutputReader,
    private readonly metrics: CheckMetrics,
    private readonly recorder: KubeEventRecorder,
    private readonly logger: Logger,
    private readonly clock: Clock,
  ) {}

  async reconcile(name: string): Promise<RequeueAt> {
    const { instances, templates } = this.caches;
    const instance = instances.get(name);
    if (!instance || !isCheckInstance(instance) || instance.metadata.deletionTimestamp) return undefined;
    // A check that is given up has no result, so the schedule starts it again.
    if (isBeingRemoved(instance.status?.phase) || this.caches.isAnyPlayerWaitingForRoom()) return this.remove(instance);

    // The cached template may be older than the instance, so only the API server may say that a check is unwanted.
    const cached = templates.get(instance.spec.templateRef);
    const template = targetFor(instance, cached) ? cached : await templates.fetch(instance.spec.templateRef);
    // The check goes on if the edit turns out to keep the revision and the solver.
    if (template && !currentCondition(template, 'Ready')) return undefined;
    const target = targetFor(instance, template);
    if (!template || !target) return this.remove(instance);

    const progress = await this.advance(instance, template.spec);
    if ('waitUntil' in progress) return progress.waitUntil;
    await this.writeResult(template, target, instance, progress);
    return this.remove(instance);
  }

  private async advance(instance: ChallengeInstance, spec: TemplateSpec): Promise<Finished | Undecided> {
    const limits = timeLimitsOf(spec);
    const pod = this.caches.solverPods.get(solverName(instance));
    const now = this.clock.now();
    if (!pod && !hasStarted(instance.status?.phase))
      return { ...judgeUnstartedInstance(instance, limits, now), challengeLog: instance.status?.logTail };
    if (!pod) {
      const refusal = await this.launcher.launch(instance, spec);
      return refusal ? solverNotStarted(refusal) : { waitUntil: now };
    }
    if (pod.metadata.deletionTimestamp) return outcome('SolverKilled', "The solver's pod was deleted.");
    const startedAt = solverStartedAt(pod);
    return startedAt ? this.judgeOutput(instance, spec, pod, startedAt) : judgeUnstartedSolver(pod, limits, now);
  }

  private async judgeOutput(
    instance: ChallengeInstance,
    spec: TemplateSpec,
    pod: Pod,
    startedAt: number,
  ): Promise<Finished | Undecided> {
    const flags = await this.reader.readFlags(instance, spec);
    if (!flags) return outcome('FlagMissing', 'The Secret with the flag was deleted during the check.');
    const now = this.clock.now();
    const output = await this.reader.readSolverOutput(pod);
    const judged = judgeSolver({ pod, startedAt, output, flag: flags.expected }, timeLimitsOf(spec), now);
    if ('waitUntil' in judged) return judged;
    return {
      ...judged,
      output: output && maskedTail(output, flags.masked, KEPT_CHARACTERS),
      challengeLog: judged.result === 'Passed' ? undefined : await this.reader.readChallengeLog(instance, flags),
    };
  }

  private async writeResult(
    template: ChallengeTemplate,
    target: CheckTarget,
    instance: ChallengeInstance,
    { result, reason, message, output, challengeLog }: Finished,
  ): Promise<void> {
    const { metadata, status: before = {} } = template;
    const now = this.clock.now();
    const check: CheckStatus = {
      ...target,
      ...{ result, reason, output, challengeLog },
      message: message.slice(0, MAX_MESSAGE_CHARACTERS),
      finishedAt: toTimestamp(now),
      requestCount: Math.max(requestCountAtStart(instance), before.check?.requestCount ?? 0),
      passedRevision: result === 'Passed' ? target.revision : before.check?.passedRevision,
    };
    const conditions = withCondition(
      before.conditions,
      solvableCondition({ ...before, check }),
      metadata.generation,
      now,
    );
    await this.caches.templates.replaceStatus({ ...template, status: { ...before, check, conditions } });
    this.metrics.countFinished(result);
    this.logger.info('a check has finished', { template: metadata.name, result, reason });
    if (result !== 'Passed') this.recorder.warn(TEMPLATE_KIND, template, `Check${result}`, check.message);
  }

  /** Foreground deletion keeps the instance, and so its place under KIMO_CHECKS_AT_ONCE, until the solver is gone. */
  private async remove(instance: ChallengeInstance): Promise<RequeueAt> {
    await this.caches.instances.delete(instance, { foreground: true });
    return undefined;
  }
}
