import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import { type ChallengeInstance, type ChallengeTemplate, INSTANCE_KIND, type InstanceSpec } from '@kimo/crd';
import {
  byQueueOrder,
  countsTowardCap,
  INSTANCE_FLAG_KEY,
  isLiveInstance,
  isSpare,
  LABELS,
  newInstance,
  newInstanceName,
  ownerReference,
  QUEUE_REASONS,
} from '@kimo/domain';
import { SECRETS } from '@kimo/kube';
import { Clock, InformerFactory } from '@kimo/service';
import { StartAdmission } from './start-admission.service';
import { noCapacity } from './start-refusals';
import type { StartRequest } from './start-request';

/** Creates the ChallengeInstance for a start that claimed no spare. */
@Injectable()
export class InstanceCreator {
  constructor(
    private readonly instances: InstanceCache,
    private readonly admission: StartAdmission,
    private readonly informers: InformerFactory,
    private readonly clock: Clock,
  ) {}

  async create(
    request: StartRequest,
    template: ChallengeTemplate,
    spec: InstanceSpec,
    annotations: Record<string, string>,
  ): Promise<ChallengeInstance> {
    const mustNotQueue = request.queue === false;
    if (mustNotQueue && this.wouldQueue(template)) throw noCapacity();

    const name = newInstanceName(template.metadata.name);
    // A shared instance never takes the flag that the platform chose for one team.
    const flag = spec.team === undefined ? undefined : request.flag;
    const flagSecretRef = flag ? { name: `${name}-flag` } : undefined;
    const { requestId } = request;
    const draft = newInstance(template, { ...spec, flagSecretRef }, { now: this.clock.now(), requestId, name });
    const metadata = { ...draft.metadata, annotations: { ...draft.metadata.annotations, ...annotations } };
    const instance = await this.instances.all.create({ ...draft, metadata });

    // A concurrent start may have taken the last slot since the first check.
    if (mustNotQueue && this.wouldQueue(template, instance)) {
      if (await this.admission.refuseAndDelete(instance, 'There was no room.')) throw noCapacity();
    }
    if (flag && flagSecretRef) await this.createFlagSecret(instance, flagSecretRef.name, flag);
    return instance;
  }

  /** Whether this instance, or a new instance if none is given, would have to wait for another instance to end. */
  private wouldQueue({ metadata, spec }: ChallengeTemplate, instance?: ChallengeInstance): boolean {
    const isAhead = (other: ChallengeInstance): boolean =>
      !isSpare(other) && isLiveInstance(other) && (!instance || byQueueOrder(other, instance) < 0);
    if (this.instances.inQueue(QUEUE_REASONS.quota).some(isAhead)) return true;
    return (
      !!spec.maxInstances &&
      this.instances.ofTemplate(metadata.name).filter(countsTowardCap).filter(isAhead).length >= spec.maxInstances
    );
  }

  /** The Secret is created after the instance, so that the instance owns it and garbage collection removes it. */
  private async createFlagSecret(instance: ChallengeInstance, name: string, flag: string): Promise<void> {
    const metadata = {
      name,
      labels: { [LABELS.instance]: instance.metadata.name },
      ownerReferences: [{ ...ownerReference(INSTANCE_KIND, instance), blockOwnerDeletion: false }],
    };
    await this.informers.api(SECRETS).create({ metadata, immutable: true, stringData: { [INSTANCE_FLAG_KEY]: flag } });
  }
}
