import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { InstanceCacheModule, TemplateCacheModule } from '@kimo/caches';
import { ControllerManagerModule } from '@kimo/controller';
import { FlagRecorder } from './flag-recorder';
import { Outbox } from './outbox';
import { OutboxPublisher } from './outbox-publisher';

/** Moves the events in instances' statuses to the event log. Needs an EventLogConfig. */
@Module({
  imports: [BusModule, ControllerManagerModule, InstanceCacheModule, TemplateCacheModule],
  providers: [FlagRecorder, Outbox, OutboxPublisher],
  exports: [Outbox, OutboxPublisher],
})
export class OutboxModule {}
