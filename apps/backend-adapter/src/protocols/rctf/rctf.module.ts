import { Module } from '@nestjs/common';
import { ChallengesModule } from '../../challenges/challenges.module';
import { FlagsModule } from '../../flags/flags.module';
import { GatewayClientModule } from '../../gateway-client/gateway-client.module';
import { RctfController } from './rctf.controller';
import { RctfService } from './rctf.service';

/** Serves rCTF's instancer API, so that rCTF can manage instances. */
@Module({
  imports: [ChallengesModule, FlagsModule, GatewayClientModule],
  controllers: [RctfController],
  providers: [RctfService],
})
export class RctfModule {}
