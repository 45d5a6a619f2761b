import { Module } from '@nestjs/common';
import { BusModule, StreamReader, StreamRestorer } from '@kimo/bus';
import { KubernetesModule } from '@kimo/service';
import { RestoreState } from './restore-state.service';
import { StreamsController } from './streams.controller';

@Module({
  imports: [BusModule, KubernetesModule],
  controllers: [StreamsController],
  providers: [RestoreState, StreamReader, StreamRestorer],
  exports: [KubernetesModule, RestoreState],
})
export class BackupModule {}
