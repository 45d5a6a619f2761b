import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import { ControllerManager, type ControllerQueue, namesIn } from '@kimo/controller';
import { byQueueOrder, hasStarted, isLiveInstance } from '@kimo/domain';
import { OutboxPublisher } from '@kimo/outbox';
import { InstanceReconciler } from './instance.reconciler';
import { LogTailReconciler } from './logs/log-tail.reconciler';
import { EndpointProber } from './reachability/endpoint-prober.service';
import { ProxyLagTracker } from './reachability/proxy-lag-tracker.service';

/** The work queue of the InstanceReconciler. It also requeues an instance when background work for it has finished. */
@Injectable()
export class InstanceWorkQueue {
  private readonly workQueue: ControllerQueue;

  constructor(
    manager: ControllerManager,
    reconciler: InstanceReconciler,
    prober: EndpointProber,
    proxyLag: ProxyLagTracker,
    logTails: LogTailReconciler,
    publisher: OutboxPublisher,
    private readonly instances: InstanceCache,
  ) {
    this.workQueue = manager.register({
      name: 'instance',
      keys: () => namesIn(instances.all),
      reconcile: (name, signal) => reconciler.reconcile(name, signal),
      isUrgent: (name) => {
        const instance = instances.all.get(name);
        return !instance || !isLiveInstance(instance) || !hasStarted(instance.status?.phase);
      },
      concurrency: 24,
    });
    prober.onProbeFinished = (name) => this.enqueue(name);
    logTails.onRead = (name) => this.enqueue(name);
    proxyLag.requeueAt = (name, at) => this.workQueue.enqueueAt(name, at);
    // The finalizer of a deleted instance waits until its events are published.
    publisher.start(
      () => true,
      ({ metadata }) => metadata.deletionTimestamp && this.enqueue(metadata.name),
    );
  }

  enqueue(name: string): void {
    this.workQueue.enqueue(name);
  }

  /** Enqueues the instance that has waited longest for quota, or for a NodePort. */
  enqueueFirstWaiting(queue: string): void {
    const [first] = this.instances.inQueue(queue).sort(byQueueOrder);
    if (first) this.enqueue(first.metadata.name);
  }

  enqueueUnstartedOf(template: string): void {
    for (const { metadata, status } of this.instances.ofTemplate(template))
      if (!hasStarted(status?.phase)) this.enqueue(metadata.name);
  }
}
