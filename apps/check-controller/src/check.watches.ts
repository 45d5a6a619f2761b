import { Injectable, type OnModuleInit } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import { ControllerManager } from '@kimo/controller';
import type { ChallengeInstance } from '@kimo/crd';
import { isCheckInstance } from '@kimo/domain';
import { CheckCaches } from './check-caches';
import { CheckReconciler } from './run/check.reconciler';
import { isPlayerWaitingForRoom } from './schedule/player-priority';
import { CheckScheduleReconciler } from './schedule/schedule.reconciler';

// The schedule has one key, so one replica starts all checks and can keep to KIMO_CHECKS_AT_ONCE.
const SCHEDULE_KEY = 'schedule';

/** Declares which changes make CheckScheduleReconciler and CheckReconciler run. A check's key is its instance's name. */
@Injectable()
export class CheckWatches implements OnModuleInit {
  constructor(
    private readonly manager: ControllerManager,
    private readonly scheduleReconciler: CheckScheduleReconciler,
    private readonly checkReconciler: CheckReconciler,
    private readonly caches: CheckCaches,
    private readonly instanceCache: InstanceCache,
  ) {}

  onModuleInit(): void {
    const { templates, instances, requests, solverPods } = this.caches;
    const schedule = this.manager.register({
      name: 'check-schedule',
      keys: () => [SCHEDULE_KEY],
      reconcile: () => this.scheduleReconciler.reconcile(),
    });
    const checks = this.manager.register({
      name: 'check',
      keys: () => this.caches.checkInstances().map(({ metadata }) => metadata.name),
      reconcile: (name) => this.checkReconciler.reconcile(name),
    });
    const enqueueCheck = ({ metadata }: ChallengeInstance): void => checks.enqueue(metadata.name);

    templates.onChange(({ metadata, spec }, { before }) => {
      if (!spec.check && !before?.spec.check) return;
      schedule.enqueue(SCHEDULE_KEY);
      this.instanceCache.ofTemplate(metadata.name).filter(isCheckInstance).forEach(enqueueCheck);
    });
    requests.onChange(() => schedule.enqueue(SCHEDULE_KEY));
    solverPods.onChange(({ metadata }) => checks.enqueue(metadata.ownerReferences?.[0]?.name ?? ''));
    instances.onChange((instance, { before, deleted }) => {
      const wasWaiting = before !== undefined && isPlayerWaitingForRoom(before);
      const isWaiting = !deleted && isPlayerWaitingForRoom(instance);
      if (isWaiting && !wasWaiting) checks.enqueueAll();
      if (isCheckInstance(instance)) enqueueCheck(instance);
      if ((deleted && isCheckInstance(instance)) || (wasWaiting && !isWaiting)) schedule.enqueue(SCHEDULE_KEY);
    });
  }
}
