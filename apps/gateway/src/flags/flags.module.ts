import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { FlagsController } from './flags.controller';

/** Lets admins verify, look up and revoke flags. */
@Module({ imports: [BusModule], controllers: [FlagsController] })
export class FlagsModule {}
