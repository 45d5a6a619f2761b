import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { CaptureFileService } from './capture-file.service';
import { RecordingsController } from './recordings.controller';

@Module({ imports: [BusModule], controllers: [RecordingsController], providers: [CaptureFileService] })
export class RecordingsModule {}
