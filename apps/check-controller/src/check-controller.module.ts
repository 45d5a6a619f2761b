import { Module } from '@nestjs/common';
import { InstanceCacheModule } from '@kimo/caches';
import { ControllerManagerModule } from '@kimo/controller';
import { KubernetesModule } from '@kimo/service';
import { CheckCaches } from './check-caches';
import { CheckMetrics } from './check-metrics';
import { CheckWatches } from './check.watches';
import { CheckOutputReader } from './run/check-output-reader.service';
import { CheckReconciler } from './run/check.reconciler';
import { CheckScheduleReconciler } from './schedule/schedule.reconciler';
import { SolverLauncher } from './solver/solver-launcher.service';

@Module({
  imports: [ControllerManagerModule, InstanceCacheModule, KubernetesModule],
  providers: [
    CheckCaches,
    CheckMetrics,
    CheckOutputReader,
    CheckReconciler,
    CheckWatches,
    CheckScheduleReconciler,
    SolverLauncher,
  ],
})
export class CheckControllerModule {}
