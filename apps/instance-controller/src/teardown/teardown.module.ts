import { Module } from '@nestjs/common';
import { InstanceCacheModule, TemplateCacheModule } from '@kimo/caches';
import { ControllerManagerModule } from '@kimo/controller';
import { OutboxModule } from '@kimo/outbox';
import { ChildrenModule } from '../children/children.module';
import { LogsModule } from '../logs/logs.module';
import { ChildCleanupReconciler } from './child-cleanup.reconciler';
import { TeardownService } from './teardown.service';

/** Cleans up after instances that have ended. */
@Module({
  imports: [
    ChildrenModule,
    ControllerManagerModule,
    InstanceCacheModule,
    LogsModule,
    OutboxModule,
    TemplateCacheModule,
  ],
  providers: [ChildCleanupReconciler, TeardownService],
  exports: [TeardownService],
})
export class TeardownModule {}
