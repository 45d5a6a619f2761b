import { Module } from '@nestjs/common';
import { ChallengesModule } from '../../challenges/challenges.module';
import { CtfdRulesModule } from '../../ctfd-rules/ctfd-rules.module';
import { GatewayClientModule } from '../../gateway-client/gateway-client.module';
import { BindingStoreModule } from './binding-store.module';
import { ChallManagerController } from './chall-manager.controller';
import { ChallManagerChallengesService } from './challenges.service';
import { ChallManagerInstancesService } from './instances.service';

/** Serves the Chall-Manager API, so that CTFd's Chall-Manager plugin can manage instances. */
@Module({
  imports: [BindingStoreModule, ChallengesModule, CtfdRulesModule, GatewayClientModule],
  controllers: [ChallManagerController],
  providers: [ChallManagerChallengesService, ChallManagerInstancesService],
})
export class ChallManagerModule {}
