import { Module } from '@nestjs/common';
import { DataPathModule } from './data-path.module';
import { RecordingModule } from './recording/recording.module';
import { SleepModule } from './sleep/sleep.module';

@Module({ imports: [DataPathModule, RecordingModule, SleepModule] })
export class RouterModule {}
