import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { EventIndexModule } from '../event-index/event-index.module';
import { EventHistoryController } from './event-history.controller';
import { EventStreamController } from './event-stream.controller';

/** Lets admins read the event log, as a stream or as a team's history. */
@Module({ imports: [BusModule, EventIndexModule], controllers: [EventStreamController, EventHistoryController] })
export class EventsModule {}
