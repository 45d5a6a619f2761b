import { Module } from '@nestjs/common';
import { BusModule, RecordingReader } from '@kimo/bus';
import { RecordingsController } from './recordings.controller';

/** Lets admins read the connections and captures that the router stores. */
@Module({
  imports: [BusModule],
  controllers: [RecordingsController],
  providers: [RecordingReader],
})
export class RecordingsModule {}
