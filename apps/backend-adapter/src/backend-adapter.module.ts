import { Module } from '@nestjs/common';
import { JetStreamProvisionerModule } from '@kimo/bus';
import { ActivityModule } from './activity/activity.module';
import { AuthModule } from './auth/auth.module';
import { BackupModule } from './backup/backup.module';
import { DeliveryModule } from './delivery/delivery.module';
import { EventsModule } from './events/events.module';
import { FlagsModule } from './flags/flags.module';
import { HealthModule } from './health/health.module';
import { ChallManagerModule } from './protocols/chall-manager/chall-manager.module';
import { RctfModule } from './protocols/rctf/rctf.module';
import { RecordingsModule } from './recordings/recordings.module';

@Module({
  imports: [
    JetStreamProvisionerModule,
    ActivityModule,
    AuthModule,
    BackupModule,
    DeliveryModule,
    EventsModule,
    FlagsModule,
    HealthModule,
    ChallManagerModule,
    RctfModule,
    RecordingsModule,
  ],
})
export class BackendAdapterModule {}
