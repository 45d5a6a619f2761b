import { Module } from '@nestjs/common';
import { EventIndexModule } from '../event-index/event-index.module';
import { ActivityController } from './activity.controller';

/** Computes the charts of the console's dashboard from the event log. */
@Module({ imports: [EventIndexModule], controllers: [ActivityController] })
export class ActivityModule {}
