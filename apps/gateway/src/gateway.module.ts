import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AdminModule } from './admin/admin.module';
import { AdminGuard } from './auth/admin.guard';
import { AuthModule } from './auth/auth.module';
import { AuthenticationGuard } from './auth/authentication.guard';
import { ConsoleModule } from './console/console.module';
import { EventsModule } from './events/events.module';
import { FlagsModule } from './flags/flags.module';
import { HealthModule } from './health/health.module';
import { InstancesModule } from './instances/instances.module';
import { OpenApiModule } from './openapi/openapi.module';
import { PlatformModule } from './platform/platform.module';
import { PowModule } from './pow/pow.module';
import { RateLimitGuard } from './rate-limit/rate-limit.guard';
import { RateLimitModule } from './rate-limit/rate-limit.module';
import { RecordingsModule } from './recordings/recordings.module';
import { StartModule } from './start/start.module';
import { StreamsModule } from './streams/streams.module';
import { TemplatesModule } from './templates/templates.module';

@Module({
  // The API reference lists routes in this order.
  imports: [
    OpenApiModule,
    HealthModule,
    AuthModule,
    RateLimitModule,
    TemplatesModule,
    StartModule,
    InstancesModule,
    PowModule,
    EventsModule,
    AdminModule,
    FlagsModule,
    RecordingsModule,
    StreamsModule,
    ConsoleModule,
    PlatformModule,
  ],
  // Guards run in this order, so a request that gets 401 or 403 here does not count against a rate limit.
  providers: [
    { provide: APP_GUARD, useExisting: AuthenticationGuard },
    { provide: APP_GUARD, useExisting: AdminGuard },
    { provide: APP_GUARD, useExisting: RateLimitGuard },
  ],
})
export class GatewayModule {}
