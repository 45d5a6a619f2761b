import { Injectable } from '@nestjs/common';
import { Instances } from '@kimo/admission';
import { type ChallengeInstance, FINALIZER, holdsSlot, isReleased, LABELS, RELEASED, withCondition } from '@kimo/api';
import { Catalog, Outbox, type WakeAt } from '@kimo/controller';
import { Children, childrenOf } from './children';
import { together } from './converge';
import { Deployer } from './deployer';

/** Removes the workload of an instance that is over. It never waits for NATS; only the finalizer does. */
@Injectable()
export class Teardown {
  constructor(
    private readonly children: Children,
    private readonly deployer: Deployer,
    private readonly instances: Instances,
    private readonly catalog: Catalog,
    private readonly outbox: Outbox,
  ) {}

  async run(instance: ChallengeInstance): Promise<WakeAt> {
    const { metadata, spec, status } = instance;
    const isCounted = !isReleased(instance) && holdsSlot(this.catalog.templates.get(spec.templateRef), instance);
    if (isCounted) await this.deployer.remove(instance, 'all');
    await together(
      this.children.made.flatMap((cache) =>
        childrenOf(cache, instance).flatMap((child) => (child.metadata.deletionTimestamp ? [] : [cache.delete(child)])),
      ),
    );
    const { deployments, pods } = this.children;
    if (childrenOf(deployments, instance).length + childrenOf(pods, instance).length > 0) return undefined;
    if (isCounted && (await this.hasWorkload(instance))) return Date.now() + 250;
    const finalizers = metadata.finalizers?.filter((name) => name !== FINALIZER) ?? [];
    const mayGo = metadata.deletionTimestamp !== undefined && this.outbox.isFlushed(instance);
    // Vanishing frees a place too, and saves this write.
    if (isCounted && !(mayGo && finalizers.length === 0)) {
      const released = { type: RELEASED, holds: true, reason: 'PodsGone' };
      const conditions = withCondition(status?.conditions, released, metadata.generation, Date.now());
      await this.instances.all.replaceStatus({ ...instance, status: { ...status, conditions } });
    } else if (mayGo && metadata.finalizers?.includes(FINALIZER)) {
      await this.instances.all.patch(instance, { metadata: { finalizers } });
    }
    return undefined;
  }

  /** Its place under the cap is about to be freed, so the caches' word is not enough. */
  private async hasWorkload({ metadata }: ChallengeInstance): Promise<boolean> {
    const selector = { labelSelector: `${LABELS.instanceUid}=${metadata.uid}`, metadataOnly: true };
    const { deployments, pods } = this.children;
    return (await deployments.api.list(selector)).length > 0 || (await pods.api.list(selector)).length > 0;
  }
}
