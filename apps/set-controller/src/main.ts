import { Module } from '@nestjs/common';
import { Catalog, CONTROLLER_PROVIDERS } from '@kimo/controller';
import { runService } from '@kimo/service';
import { SetReconciler } from './set.reconciler';

@Module({ providers: [...CONTROLLER_PROVIDERS, Catalog, SetReconciler] })
class SetControllerModule {}

runService('set-controller', SetControllerModule);
