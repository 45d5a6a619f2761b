import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { BackendsModule } from '../backends/backends.module';
import { AuthController } from './auth.controller';
import { AuthService } from './auth.service';
import { BackendCaller } from './backend-caller.service';
import { PlatformAuthenticator } from './platform-authenticator.service';
import { SignInQueues } from './sign-in-queues.service';
import { SignInStore } from './sign-in-store.service';

/** Tells the gateway whom a credential belongs to. */
@Module({
  imports: [BackendsModule, BusModule],
  controllers: [AuthController],
  providers: [AuthService, BackendCaller, PlatformAuthenticator, SignInQueues, SignInStore],
})
export class AuthModule {}
