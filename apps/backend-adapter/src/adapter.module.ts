import { Module } from '@nestjs/common';
import { BUS_PROVIDERS, Storage } from '@kimo/bus';
import { Env, Watches } from '@kimo/service';
import { ActivityHandler } from './activity/activity.handler';
import { AdminToken } from './auth/admin-token';
import { AuthHandler } from './auth/auth.handler';
import { Authenticator } from './auth/authenticator';
import { BACKEND, chooseBackend } from './backends/backends';
import { Challenges } from './challenges';
import { Courier } from './delivery/courier';
import { Cursors } from './delivery/cursors';
import { Delivery } from './delivery/delivery';
import { DeliveryHandler } from './delivery/delivery.handler';
import { Webhook } from './delivery/webhook';
import { EventsController } from './events/events.controller';
import { HistoryHandler } from './events/history.handler';
import { FlagJudge } from './flags/flag-judge';
import { FlagsController } from './flags/flags.controller';
import { SharedFlagsHandler } from './flags/shared-flags.handler';
import { Submissions } from './flags/submissions';

@Module({
  controllers: [
    ActivityHandler,
    AuthHandler,
    DeliveryHandler,
    EventsController,
    HistoryHandler,
    FlagsController,
    SharedFlagsHandler,
  ],
  providers: [
    ...BUS_PROVIDERS,
    Storage,
    Watches,
    Challenges,
    { provide: BACKEND, useFactory: chooseBackend, inject: [Env] },
    AdminToken,
    Authenticator,
    Webhook,
    Courier,
    Cursors,
    Delivery,
    FlagJudge,
    Submissions,
  ],
})
export class AdapterModule {}
