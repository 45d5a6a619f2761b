import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { BackupModule } from '../backup/backup.module';
import { EventIndexModule } from '../event-index/event-index.module';
import { EventHistoryController } from './event-history.controller';
import { EventIdsService } from './event-ids.service';
import { EventStreamController } from './event-stream.controller';

/** Lets admins read the event log, as a stream or as a team's history. */
@Module({
  imports: [BusModule, BackupModule, EventIndexModule],
  controllers: [EventStreamController, EventHistoryController],
  providers: [EventIdsService],
})
export class EventsModule {}
