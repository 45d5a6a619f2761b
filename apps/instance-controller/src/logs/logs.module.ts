import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { InstanceCacheModule, TemplateCacheModule } from '@kimo/caches';
import { ControllerManagerModule } from '@kimo/controller';
import { KubernetesModule } from '@kimo/service';
import { ChildrenModule } from '../children/children.module';
import { LogTailWriter } from './log-tail-writer.service';
import { LogTailReconciler } from './log-tail.reconciler';
import { LogsController } from './logs.controller';
import { PodLogsService } from './pod-logs.service';

/** Reads the logs of an instance's pods, with the flags masked, and keeps their end when the instance ends. */
@Module({
  imports: [
    BusModule,
    ChildrenModule,
    ControllerManagerModule,
    InstanceCacheModule,
    KubernetesModule,
    TemplateCacheModule,
  ],
  controllers: [LogsController],
  providers: [LogTailReconciler, LogTailWriter, PodLogsService],
  exports: [LogTailReconciler, PodLogsService],
})
export class LogsModule {}
