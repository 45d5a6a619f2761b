import { Injectable } from '@nestjs/common';
import { type ChallengeInstance, INSTANCE_KIND } from '@kimo/crd';
import { activityLeaseName, LABELS, ownerReference } from '@kimo/domain';
import { isKubeError, type Lease, LEASES, type ResourceCache } from '@kimo/kube';
import { InformerFactory, Logger } from '@kimo/service';
import { createOrFetch } from '../children/sync-children';

/**
 * The Leases that routers renew while an instance has connections. This controller creates them, so that the router
 * needs no right but to patch one.
 */
@Injectable()
export class ActivityLeases {
  readonly all: ResourceCache<Lease>;

  constructor(
    informers: InformerFactory,
    private readonly logger: Logger,
  ) {
    this.all = informers.watch(LEASES, { labelSelector: LABELS.activity });
  }

  /** Returns nothing if the cluster refuses the Lease, as a ResourceQuota can. That must not make the instance Unhealthy. */
  async getOrCreate(instance: ChallengeInstance): Promise<Lease | undefined> {
    const name = activityLeaseName(instance.metadata.uid);
    const labels = { [LABELS.activity]: 'true', [LABELS.instance]: instance.metadata.name };
    const metadata = { name, labels, ownerReferences: [ownerReference(INSTANCE_KIND, instance)] };
    try {
      return this.all.get(name) ?? (await createOrFetch(this.all, { metadata }));
    } catch (error) {
      if (!isKubeError(error, 403)) throw error;
      this.logger.warnThrottled('cannot create an activity Lease, so the instance stays awake', error);
      return undefined;
    }
  }
}
