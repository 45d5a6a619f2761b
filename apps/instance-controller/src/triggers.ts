import { Injectable } from '@nestjs/common';
import { Instances, Ledgers, readLedger } from '@kimo/admission';
import {
  byArrival,
  type ChallengeInstance,
  type ChallengeTemplate,
  currentCondition,
  isAnnounced,
  isLive,
  isUp,
  type KubeObject,
  LABELS,
  lineOf,
  sameJson,
  WAITS,
} from '@kimo/api';
import { Catalog, type Loop, Loops, namesIn, Publisher } from '@kimo/controller';
import type { Collection } from '@kimo/kube';
import { Children } from './children/children';
import { Deployer } from './children/deployer';
import { InstanceReconciler } from './instance.reconciler';
import { Prober } from './reachability/prober';
import { ProxyLag } from './reachability/proxy-lag';

const essenceOf = (template: ChallengeTemplate | undefined): unknown =>
  template && [template.metadata.generation, template.status?.revision, currentCondition(template, 'Ready')];

/** Every watch of this controller, and the instances that each wakes. */
@Injectable()
export class Triggers {
  private readonly loop: Loop;

  constructor(
    loops: Loops,
    reconciler: InstanceReconciler,
    children: Children,
    catalog: Catalog,
    ledgers: Ledgers,
    deployer: Deployer,
    prober: Prober,
    proxyLag: ProxyLag,
    publisher: Publisher,
    private readonly instances: Instances,
  ) {
    this.loop = loops.add({
      name: 'instance',
      keys: () => namesIn(instances.all),
      reconcile: (name) => reconciler.reconcile(name),
      isUrgent: (name) => {
        const instance = instances.all.get(name);
        return !instance || !isLive(instance) || !isUp(instance.status?.phase);
      },
      concurrency: 24,
    });
    instances.all.onChange((instance, { before, gone }) => {
      if (gone) prober.forget(instance);
      else this.wake(instance);
      const left = before && lineOf(before);
      if ((left === WAITS.quota || left === WAITS.port) && (gone || lineOf(instance) !== left)) this.wakeHead(left);
    });
    for (const cache of [...children.made, children.pods as Collection<KubeObject>]) {
      cache.onChange(({ metadata }, { before }) => {
        const name = (before?.metadata ?? metadata).labels?.[LABELS.instance];
        if (name) this.loop.enqueue(name);
      });
    }
    children.services.onChange((_, { gone }) => gone && this.wakeHead(WAITS.port));
    deployer.quotas.onChange(() => this.wakeHead(WAITS.quota));
    catalog.templates.onChange((template, { before, gone }) => {
      if (gone || !sameJson(essenceOf(before), essenceOf(template))) this.wakeWaiting(template.metadata.name);
      const held = new Set(before?.status?.slots);
      for (const slot of template.status?.slots ?? [])
        if (!held.has(slot)) this.loop.enqueue(slot.slice(0, slot.indexOf('/')));
    });
    catalog.onScheduleChange((template) => this.wakeWaiting(template));
    reconciler.revisions.onChange(({ metadata }) => this.wakeWaiting(metadata.labels?.[LABELS.challenge] ?? ''));
    ledgers.leases.onChange((lease) => {
      for (const { name } of readLedger(lease).entries) {
        const instance = instances.all.get(name);
        if (instance && !isAnnounced(instance)) this.wake(instance);
      }
    });
    prober.onDone = (instance) => this.wake(instance);
    proxyLag.wakeAt = (name, at) => this.loop.enqueueAt(name, at);
    publisher.start(
      () => true,
      (instance) => instance.metadata.deletionTimestamp && this.wake(instance),
    );
  }

  private wake({ metadata }: ChallengeInstance): void {
    this.loop.enqueue(metadata.name);
  }

  private wakeHead(line: string): void {
    const [head] = this.instances.inLine(line).sort(byArrival);
    if (head) this.wake(head);
  }

  private wakeWaiting(template: string): void {
    for (const instance of this.instances.ofTemplate(template)) if (!isUp(instance.status?.phase)) this.wake(instance);
  }
}
