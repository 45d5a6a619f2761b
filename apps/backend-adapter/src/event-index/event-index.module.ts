import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { EventIndex } from './event-index.service';

/** Keeps what the teams' histories and the charts need from the event log in memory. */
@Module({ imports: [BusModule], providers: [EventIndex], exports: [EventIndex] })
export class EventIndexModule {}
