import { Module } from '@nestjs/common';
import { DataPathModule } from './data-path.module';
import { RecordingModule } from './recording/recording.module';

@Module({ imports: [DataPathModule, RecordingModule] })
export class RouterModule {}
