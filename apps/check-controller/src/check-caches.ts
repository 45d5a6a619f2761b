import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import type { ChallengeInstance, ChallengeTemplate } from '@kimo/crd';
import { isCheckInstance, LABELS } from '@kimo/domain';
import {
  CHECK_REQUESTS_LABEL,
  checkRequestCount,
  checkRequestsName,
  type Lease,
  LEASES,
  type Pod,
  PODS,
  type ResourceCache,
  TEMPLATES,
} from '@kimo/kube';
import { InformerFactory } from '@kimo/service';
import { isPlayerWaitingForRoom } from './schedule/player-priority';

/** What the check controller watches. */
@Injectable()
export class CheckCaches {
  readonly templates: ResourceCache<ChallengeTemplate>;
  readonly instances: ResourceCache<ChallengeInstance>;
  readonly requests: ResourceCache<Lease>;
  readonly solverPods: ResourceCache<Pod>;

  constructor(informers: InformerFactory, { all }: InstanceCache) {
    this.instances = all;
    this.templates = informers.watch(TEMPLATES);
    this.requests = informers.watch(LEASES, { labelSelector: CHECK_REQUESTS_LABEL });
    this.solverPods = informers.watch(PODS, { labelSelector: LABELS.check });
  }

  checkInstances(): ChallengeInstance[] {
    return this.instances.list().filter(isCheckInstance);
  }

  requestCountOf(template: ChallengeTemplate): number {
    return checkRequestCount(this.requests.get(checkRequestsName(template)));
  }

  isAnyPlayerWaitingForRoom(): boolean {
    return this.instances.list().some(isPlayerWaitingForRoom);
  }
}
