import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import { ControllerManager, type ControllerQueue, type RequeueAt } from '@kimo/controller';
import type { ChallengeInstance } from '@kimo/crd';
import { hasRecordedEvents, isLiveInstance } from '@kimo/domain';
import { Clock, Logger } from '@kimo/service';
import { LogTailWriter } from './log-tail-writer.service';
import { PodLogsService } from './pod-logs.service';

/** The longest that a teardown waits for the logs, as when thousands of instances end at once. */
const MAX_WAIT_MS = 15_000;

/**
 * Keeps the end of the logs of each instance that has ended. Kubernetes starts to delete the pods of a stopped instance
 * at once, so this work has its own queue, where it waits behind no start and a slow node delays none.
 */
@Injectable()
export class LogTailReconciler {
  /** Called with the instance's name when a teardown need not wait any longer. */
  onRead: (name: string) => void = () => undefined;
  private readonly workQueue: ControllerQueue;
  /** Both by UID. */
  private readonly finished = new Set<string>();
  private readonly deadlines = new Map<string, number>();

  constructor(
    manager: ControllerManager,
    private readonly instances: InstanceCache,
    private readonly podLogs: PodLogsService,
    private readonly writer: LogTailWriter,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    this.workQueue = manager.register({
      name: 'log-tails',
      // Every teardown enqueues its instance again, so a replica that takes over needs no list of keys.
      keys: () => [],
      reconcile: (name) => this.reconcile(name),
      concurrency: 32,
    });
    instances.all.onChange((instance, { deleted }) => {
      if (deleted) for (const byUid of [this.finished, this.deadlines]) byUid.delete(instance.metadata.uid);
      else if (this.needsTail(instance)) this.workQueue.enqueue(instance.metadata.name);
    });
  }

  /** Until when the pods of an instance that has ended should stay, or undefined if they may be deleted now. */
  holdPodsUntil(instance: ChallengeInstance): number | undefined {
    if (!this.needsTail(instance)) return undefined;
    const { name, uid } = instance.metadata;
    const deadline = this.deadlines.get(uid) ?? this.clock.now() + MAX_WAIT_MS;
    if (!this.deadlines.has(uid)) this.deadlines.set(uid, deadline);
    this.workQueue.enqueue(name);
    return this.clock.now() < deadline ? deadline : undefined;
  }

  /** Keeps what the instance's pods have written so far. Never rejects, and does not wait for NATS. */
  async keep(instance: ChallengeInstance): Promise<void> {
    const { name, uid } = instance.metadata;
    try {
      const { logs, previous, isComplete } = await this.podLogs.readTail(instance);
      // A start that failed before any container ran has only its cause, which is in the status.
      const cause = instance.status?.logTail;
      const isSilent = !isComplete || logs.every(({ text }) => text === '');
      const kept = cause && isSilent ? [{ container: 'all', text: cause }] : logs;
      if (kept.length > 0)
        this.writer.write({ instance: name, uid, isFinal: !isLiveInstance(instance), logs: kept, previous });
    } catch (error) {
      this.logger.warnThrottled('cannot keep the logs of an instance', error, { instance: name });
    }
  }

  /** A spare or a refused instance has no events, so nobody could learn its name and ask for its logs. */
  private needsTail(instance: ChallengeInstance): boolean {
    if (isLiveInstance(instance) || this.finished.has(instance.metadata.uid)) return false;
    return hasRecordedEvents(instance) && (this.podLogs.hasPods(instance) || instance.status?.logTail !== undefined);
  }

  private async reconcile(name: string): Promise<RequeueAt> {
    const instance = this.instances.all.get(name);
    if (!instance || !this.needsTail(instance)) return undefined;
    await this.keep(instance);
    if (this.instances.all.get(name)?.metadata.uid === instance.metadata.uid) this.finished.add(instance.metadata.uid);
    this.onRead(name);
    return undefined;
  }
}
