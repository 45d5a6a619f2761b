import { Module } from '@nestjs/common';
import { BusModule, StreamReader, StreamRestorer } from '@kimo/bus';
import { RestoreState } from './restore-state.service';
import { StreamsController } from './streams.controller';

@Module({
  imports: [BusModule],
  controllers: [StreamsController],
  providers: [RestoreState, StreamReader, StreamRestorer],
  exports: [RestoreState],
})
export class BackupModule {}
