import { Module } from '@nestjs/common';
import { BusModule, RecordingWriter } from '@kimo/bus';
import { ConnectionObserversModule } from '../connection-observer';
import { RecorderService } from './recorder.service';

/** The connection log and the captures. The configuration must have a BusConfig. */
@Module({ imports: [BusModule, ConnectionObserversModule], providers: [RecorderService, RecordingWriter] })
export class RecordingModule {}
