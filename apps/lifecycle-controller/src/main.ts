import { Module } from '@nestjs/common';
import { Instances } from '@kimo/admission';
import { BUS_PROVIDERS } from '@kimo/bus';
import { Catalog, CONTROLLER_PROVIDERS, Outbox, Publisher } from '@kimo/controller';
import { runService } from '@kimo/service';
import { LifecycleReconciler } from './lifecycle.reconciler';
import { PhaseGauge } from './phase-gauge';

@Module({
  providers: [
    ...CONTROLLER_PROVIDERS,
    ...BUS_PROVIDERS,
    ...[Catalog, Instances, Outbox, Publisher, LifecycleReconciler, PhaseGauge],
  ],
})
class LifecycleControllerModule {}

runService('lifecycle-controller', LifecycleControllerModule);
