import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { InstanceCacheModule, TemplateCacheModule } from '@kimo/caches';
import { ControllerManagerModule } from '@kimo/controller';
import { OutboxModule } from '@kimo/outbox';
import { KubernetesModule } from '@kimo/service';
import { AdminEditsController } from './admin-edits.controller';
import { LifecycleReconciler } from './lifecycle.reconciler';
import { LifecycleWatches } from './lifecycle.watches';
import { PhaseGauge } from './phase-gauge';

@Module({
  imports: [
    BusModule,
    KubernetesModule,
    ControllerManagerModule,
    TemplateCacheModule,
    InstanceCacheModule,
    OutboxModule,
  ],
  controllers: [AdminEditsController],
  providers: [LifecycleReconciler, LifecycleWatches, PhaseGauge],
})
export class LifecycleControllerModule {}
