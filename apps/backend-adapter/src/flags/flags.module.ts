import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { ChallengesModule } from '../challenges/challenges.module';
import { GatewayClientModule } from '../gateway-client/gateway-client.module';
import { FlagReportService } from './flag-report.service';
import { FlagRequestsController } from './flag-requests.controller';
import { FlagSubmissionService } from './flag-submission.service';
import { FlagVerifier } from './flag-verifier.service';
import { FlagsController } from './flags.controller';
import { PlatformFlags } from './platform-flags.service';
import { RevokedFlags } from './revoked-flags.service';
import { SharedFlagsController } from './shared-flags.controller';
import { SharedFlagsService } from './shared-flags.service';

/** Verifies, looks up and revokes flags, and records flags that were shared. */
@Module({
  imports: [BusModule, ChallengesModule, GatewayClientModule],
  controllers: [FlagsController, FlagRequestsController, SharedFlagsController],
  providers: [FlagReportService, FlagSubmissionService, FlagVerifier, PlatformFlags, RevokedFlags, SharedFlagsService],
  exports: [PlatformFlags],
})
export class FlagsModule {}
