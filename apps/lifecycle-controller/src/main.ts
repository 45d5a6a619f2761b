import { createBusApp } from '@kimo/bus';
import { bootstrap } from '@kimo/service';
import { LifecycleControllerConfig } from './lifecycle-controller.config';
import { LifecycleControllerModule } from './lifecycle-controller.module';

bootstrap({
  name: 'lifecycle-controller',
  module: LifecycleControllerModule,
  config: LifecycleControllerConfig,
  createApp: createBusApp,
});
