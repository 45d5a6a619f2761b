import { Module } from '@nestjs/common';
import { BusClient } from './bus-client';
import { BusConnection } from './bus-connection';
import { BusServer } from './bus-server';
import { EventLog } from './event-log';
import { KeyValueBuckets } from './key-value-buckets';
import { LogTailStore } from './log-tail-store';

/** Provides the connection to NATS and its clients. The service's configuration must have a BusConfig. */
@Module({
  providers: [BusConnection, BusClient, BusServer, KeyValueBuckets, EventLog, LogTailStore],
  exports: [BusConnection, BusClient, BusServer, KeyValueBuckets, EventLog, LogTailStore],
})
export class BusModule {}
