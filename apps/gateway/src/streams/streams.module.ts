import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { StreamsController } from './streams.controller';

@Module({ imports: [BusModule], controllers: [StreamsController] })
export class StreamsModule {}
