import { Module } from '@nestjs/common';
import { BusModule, JetStreamProvisionerModule } from '@kimo/bus';
import { ChallengesModule } from '../challenges/challenges.module';
import { DeliveryCheck } from './delivery-check.service';
import { HealthMonitor } from './health-monitor.service';
import { HealthController } from './health.controller';
import { OutboxCheck } from './outbox-check.service';
import { StorageCheck } from './storage-check.service';

/** Finds out whether events are stored and delivered, for the gateway's health routes and for the metrics. */
@Module({
  imports: [BusModule, ChallengesModule, JetStreamProvisionerModule],
  controllers: [HealthController],
  providers: [DeliveryCheck, HealthMonitor, OutboxCheck, StorageCheck],
})
export class HealthModule {}
