import { Module } from '@nestjs/common';
import { BusModule, JetStreamProvisionerModule } from '@kimo/bus';
import { ChallengesModule } from '../challenges/challenges.module';
import { CtfdRulesModule } from '../ctfd-rules/ctfd-rules.module';
import { CtfdTokenCheck } from './ctfd-token-check.service';
import { DeliveryCheck } from './delivery-check.service';
import { HealthMonitor } from './health-monitor.service';
import { HealthController } from './health.controller';
import { OutboxCheck } from './outbox-check.service';
import { StorageCheck } from './storage-check.service';

/** Finds out whether events are stored and delivered, for the gateway's health routes and for the metrics. */
@Module({
  imports: [BusModule, ChallengesModule, CtfdRulesModule, JetStreamProvisionerModule],
  controllers: [HealthController],
  providers: [CtfdTokenCheck, DeliveryCheck, HealthMonitor, OutboxCheck, StorageCheck],
})
export class HealthModule {}
