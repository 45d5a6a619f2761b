import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import { byQueueOrder, QUEUE_REASONS } from '@kimo/domain';
import { exposedPortsOf } from '../build/exposed-ports';
import { isRevisionRecorded, type WorkloadInputs } from '../build/workload-inputs';
import { DeploymentsService } from '../children/deployments.service';
import { InstanceControllerConfig } from '../instance-controller.config';
import { QUEUED, type WorkloadReport } from '../observe/workload-report';
import { mayReplacePods, QuotaReservations } from './quota-reservations.service';
import { type ReconcileContext, type Step, type StepResult, workloadInputsOf } from './step';

/**
 * First come, first served: an instance does not try for quota or a NodePort while an earlier instance waits for it,
 * nor for room that another instance needs back for its new pods.
 */
@Injectable()
export class QueueStep implements Step {
  constructor(
    private readonly instances: InstanceCache,
    private readonly deployments: DeploymentsService,
    private readonly reservations: QuotaReservations,
    private readonly config: InstanceControllerConfig,
  ) {}

  async run(context: ReconcileContext): Promise<StepResult> {
    const report = this.findQueue(workloadInputsOf(context));
    if (!report) return {};
    // Without this deletion, the instance's ReplicaSets could use freed quota before the head of the queue does.
    await this.deployments.deleteWithPods(context.instance);
    return { stop: true, report };
  }

  private findQueue(inputs: WorkloadInputs): WorkloadReport | undefined {
    const { instance, revisionSpec } = inputs;
    // The revision is recorded along with the endpoints, so from then on the instance has its NodePorts.
    const hasNetwork = isRevisionRecorded(inputs);
    if (instance.status?.startedAt || mayReplacePods(instance)) return undefined;
    if (hasNetwork && instance.status?.workload?.state !== 'Pending') return undefined;
    const isBehindOthers = (queue: string): boolean =>
      this.instances.inQueue(queue).some((other) => byQueueOrder(other, instance) < 0);
    const needsPort = exposedPortsOf(inputs, this.config.routing.exposure.name).some(
      ({ access }) => access === 'nodePort',
    );
    if (!hasNetwork && needsPort && isBehindOthers(QUEUE_REASONS.port)) return QUEUED.port;
    const lacksRoom = isBehindOthers(QUEUE_REASONS.quota) || this.reservations.leaveNoRoomFor(revisionSpec);
    return lacksRoom ? QUEUED.quota : undefined;
  }
}
