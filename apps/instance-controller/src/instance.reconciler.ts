import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import type { RequeueAt } from '@kimo/controller';
import type { ChallengeInstance } from '@kimo/crd';
import {
  ANNOTATIONS,
  FINALIZER,
  instanceLabels,
  isAdmissionRefused,
  isMadeByKimo,
  isTerminal,
  type Reason,
  withNextStatus,
} from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { Clock } from '@kimo/service';
import { StatusReporter } from './status/status-reporter.service';
import { StatusWriter } from './status/status-writer.service';
import { AdmissionStep } from './steps/admission.step';
import { ClaimDeferralStep } from './steps/claim-deferral.step';
import { WithdrawnExceptionsStep } from './steps/withdrawn-exceptions.step';
import { FenceStep } from './steps/fence.step';
import { IssuedFlagsStep } from './steps/issued-flags.step';
import { NetworkStep } from './steps/network.step';
import { QueueStep } from './steps/queue.step';
import { ReachabilityStep } from './steps/reachability.step';
import { ResetStep } from './steps/reset.step';
import { RestartStep } from './steps/restart.step';
import { RevisionStep } from './steps/revision.step';
import { RoutesStep } from './steps/routes.step';
import { SecretStep } from './steps/secret.step';
import { SleepStep } from './steps/sleep.step';
import { type StepList, StepRunner } from './steps/step-runner.service';
import { WorkloadStep } from './steps/workload.step';
import { TeardownService } from './teardown/teardown.service';

/** The steps that take a live instance to Running. Nested steps run concurrently, to keep a cold start short. */
const STEPS: StepList = [
  AdmissionStep,
  ClaimDeferralStep,
  RevisionStep,
  WithdrawnExceptionsStep,
  QueueStep,
  [NetworkStep, FenceStep, RoutesStep, SecretStep, ResetStep],
  IssuedFlagsStep,
  SleepStep,
  RestartStep,
  WorkloadStep,
  ReachabilityStep,
];

@Injectable()
export class InstanceReconciler {
  constructor(
    private readonly instances: InstanceCache,
    private readonly stepRunner: StepRunner,
    private readonly statusReporter: StatusReporter,
    private readonly statusWriter: StatusWriter,
    private readonly teardown: TeardownService,
    private readonly clock: Clock,
  ) {}

  /** Every write to the instance comes back as a watch event, which starts the next reconcile. */
  async reconcile(name: string, signal: AbortSignal): Promise<RequeueAt> {
    const stored = this.instances.all.get(name);
    if (!stored) return undefined;
    const now = this.clock.now();
    if (isAdmissionRefused(stored)) return this.removeRefused(stored, now);
    if (lacksLabelsOrFinalizer(stored)) return this.addLabelsAndFinalizer(stored);
    const instance = withNextStatus(stored, now);
    if (isTerminal(instance.status.phase)) return this.teardown.run(await this.statusWriter.write(stored, {}, now));
    const context = await this.stepRunner.run(STEPS, { stored, instance, now }, signal);
    return this.statusReporter.record(context);
  }

  /** A refused instance that was made with kubectl is kept as Failed, so that its status can be read. */
  private async removeRefused(instance: ChallengeInstance, now: number): Promise<RequeueAt> {
    const { deletionTimestamp, annotations } = instance.metadata;
    if (isMadeByKimo(instance)) {
      if (deletionTimestamp) return this.teardown.run(instance);
      await this.instances.all.delete(instance);
      return undefined;
    }
    const failure = instance.status?.failure ?? {
      at: toTimestamp(now),
      reason: 'NotAdmitted' satisfies Reason,
      message: annotations?.[ANNOTATIONS.refused] ?? '',
    };
    return this.teardown.run(await this.statusWriter.write(instance, { failure }, now));
  }

  private async addLabelsAndFinalizer(instance: ChallengeInstance): Promise<RequeueAt> {
    const { name, finalizers = [] } = instance.metadata;
    await this.instances.all.patch(instance, {
      metadata: { labels: instanceLabels(name, instance.spec), finalizers: [...new Set([...finalizers, FINALIZER])] },
    });
    return undefined;
  }
}

/** KIMO creates its own instances with both. An instance that was made with kubectl has neither. */
function lacksLabelsOrFinalizer({ metadata, spec }: ChallengeInstance): boolean {
  const { name, labels, finalizers, deletionTimestamp } = metadata;
  const isLabelled = Object.entries(instanceLabels(name, spec)).every(([key, value]) => labels?.[key] === value);
  return !deletionTimestamp && !(isLabelled && finalizers?.includes(FINALIZER));
}
