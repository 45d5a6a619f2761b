import { Injectable } from '@nestjs/common';
import { AdmissionService, readLedger } from '@kimo/admission';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { type ChallengeTemplate, currentCondition, type KubeObject } from '@kimo/crd';
import { hasRecordedEvents, LABELS, QUEUE_REASONS, queueOf } from '@kimo/domain';
import type { ResourceCache } from '@kimo/kube';
import { isSameJson } from '@kimo/primitives';
import { ChildCaches } from './children/child-caches';
import { DeploymentsService } from './children/deployments.service';
import { PublicHostResolver } from './children/public-host-resolver.service';
import { InstanceWorkQueue } from './instance-work-queue.service';
import { ActivityLeases } from './sleep/activity-leases.service';
import { mayReplacePods, QuotaReservations } from './steps/quota-reservations.service';
import { RevisionCache } from './steps/revision-cache';

/** The parts of a template that decide whether its instances may start. */
const startConditionsOf = (template: ChallengeTemplate | undefined): unknown =>
  template && [
    template.metadata.generation,
    template.status?.revision,
    template.status?.checkTarget,
    currentCondition(template, 'Ready'),
  ];

/** Maps each watched kind to the instances that must be reconciled when an object of that kind changes. */
@Injectable()
export class InstanceWatches {
  constructor(
    private readonly workQueue: InstanceWorkQueue,
    private readonly instances: InstanceCache,
    templates: TemplateCache,
    revisions: RevisionCache,
    children: ChildCaches,
    deployments: DeploymentsService,
    admission: AdmissionService,
    reservations: QuotaReservations,
    publicHost: PublicHostResolver,
    activityLeases: ActivityLeases,
  ) {
    this.watchInstances();
    this.watchChildren(children);
    this.watchTemplates(templates);
    this.watchLedgers(admission);
    this.watchQuotas(deployments, reservations, children);
    this.watchNodes(publicHost);
    this.watchActivity(activityLeases);
    revisions.all.onChange(({ metadata }) => workQueue.enqueueUnstartedOf(metadata.labels?.[LABELS.challenge] ?? ''));
  }

  private watchInstances(): void {
    this.instances.all.onChange((instance, { before, deleted }) => {
      if (!deleted) this.workQueue.enqueue(instance.metadata.name);
      const queue = before && queueOf(before);
      if ((queue === QUEUE_REASONS.quota || queue === QUEUE_REASONS.port) && (deleted || queueOf(instance) !== queue))
        this.workQueue.enqueueFirstWaiting(queue);
    });
  }

  private watchChildren(children: ChildCaches): void {
    for (const cache of [...children.owned, children.pods as ResourceCache<KubeObject>]) {
      cache.onChange(({ metadata }, { before }) => {
        // The earlier labels count, so that a child whose label was edited still leads to its instance.
        const name = (before?.metadata ?? metadata).labels?.[LABELS.instance];
        if (name) this.workQueue.enqueue(name);
      });
    }
    children.services.onChange((_, { deleted }) => deleted && this.workQueue.enqueueFirstWaiting(QUEUE_REASONS.port));
  }

  /** The head of the queue steps back when room is reserved, and tries again when the reservation ends. */
  private watchQuotas({ quotas }: DeploymentsService, { holders }: QuotaReservations, { pods }: ChildCaches): void {
    const enqueueHead = (): void => this.workQueue.enqueueFirstWaiting(QUEUE_REASONS.quota);
    quotas.onChange(() => {
      for (const name of holders.keys()) this.workQueue.enqueue(name);
      enqueueHead();
    });
    this.instances.all.onChange((instance, { before }) => {
      if (mayReplacePods(instance) || (before && mayReplacePods(before))) enqueueHead();
    });
    pods.onChange(({ metadata }) => holders.has(metadata.labels?.[LABELS.instance] ?? '') && enqueueHead());
  }

  /** An instance that is awake needs no reconcile for a renewal, because it looks at its Lease before it sleeps. */
  private watchActivity(leases: ActivityLeases): void {
    leases.all.onChange(({ metadata }, { deleted }) => {
      const name = metadata.labels?.[LABELS.instance] ?? '';
      if (deleted || this.instances.all.get(name)?.status?.asleep) this.workQueue.enqueue(name);
    });
  }

  private watchNodes(publicHost: PublicHostResolver): void {
    publicHost.onChange(() => {
      for (const instance of this.instances.all.list())
        if (publicHost.mayNeedNewHost(instance)) this.workQueue.enqueue(instance.metadata.name);
    });
  }

  private watchTemplates(cache: TemplateCache): void {
    cache.templates.onChange((template, { before, deleted }) => {
      if (deleted || !isSameJson(startConditionsOf(before), startConditionsOf(template)))
        this.workQueue.enqueueUnstartedOf(template.metadata.name);
      const earlierSlots = new Set(before?.status?.slots);
      for (const slot of template.status?.slots ?? [])
        if (!earlierSlots.has(slot)) this.workQueue.enqueue(slot.slice(0, slot.indexOf('/')));
    });
    cache.onScheduleChange((template) => this.workQueue.enqueueUnstartedOf(template));
  }

  private watchLedgers(admission: AdmissionService): void {
    admission.ledgers.onChange((lease) => {
      for (const { name } of readLedger(lease).entries) {
        const instance = this.instances.all.get(name);
        if (instance && !hasRecordedEvents(instance)) this.workQueue.enqueue(name);
      }
    });
  }
}
