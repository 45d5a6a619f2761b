import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { InstanceCacheModule } from '@kimo/caches';
import { AuthModule } from '../auth/auth.module';
import { AdminHealthController } from './admin-health.controller';
import { HealthController } from './health.controller';
import { HealthService } from './health.service';

@Module({
  imports: [BusModule, InstanceCacheModule, AuthModule],
  controllers: [HealthController, AdminHealthController],
  providers: [HealthService],
})
export class HealthModule {}
