import { Module } from '@nestjs/common';
import { ChallengesModule } from '../challenges/challenges.module';
import { GatewayClientModule } from '../gateway-client/gateway-client.module';
import { BanEnforcer } from './ban-enforcer.service';
import { CtfdRules } from './ctfd-rules.service';

/** Applies CTFd's event times, pause, prerequisites and bans, with the `ctfd` backend. */
@Module({
  imports: [ChallengesModule, GatewayClientModule],
  providers: [BanEnforcer, CtfdRules],
  exports: [CtfdRules],
})
export class CtfdRulesModule {}
