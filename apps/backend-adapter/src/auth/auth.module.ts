import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { BackendsModule } from '../backends/backends.module';
import { CtfdRulesModule } from '../ctfd-rules/ctfd-rules.module';
import { BindingStoreModule } from '../protocols/chall-manager/binding-store.module';
import { AuthController } from './auth.controller';
import { AuthService } from './auth.service';
import { BackendCaller } from './backend-caller.service';
import { CtfdStartTerms } from './ctfd-start-terms.service';
import { PlatformAuthenticator } from './platform-authenticator.service';
import { SignInQueues } from './sign-in-queues.service';
import { SignInStore } from './sign-in-store.service';

/** Tells the gateway whom a credential belongs to. */
@Module({
  imports: [BackendsModule, BindingStoreModule, BusModule, CtfdRulesModule],
  controllers: [AuthController],
  providers: [AuthService, BackendCaller, CtfdStartTerms, PlatformAuthenticator, SignInQueues, SignInStore],
})
export class AuthModule {}
