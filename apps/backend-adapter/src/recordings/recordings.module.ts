import { Module } from '@nestjs/common';
import { BusModule, RecordingProvisioner, RecordingReader } from '@kimo/bus';
import { RecordingsController } from './recordings.controller';

/** Lets admins read the connections and captures that the router stores. */
@Module({
  imports: [BusModule],
  controllers: [RecordingsController],
  providers: [RecordingProvisioner, RecordingReader],
})
export class RecordingsModule {}
