import type { Provider } from '@nestjs/common';
import { Buckets } from './buckets';
import { Bus } from './bus';
import { BusClient } from './bus-client';
import { BusServer } from './bus-server';
import { EventLog } from './event-log';

export const BUS_PROVIDERS: readonly Provider[] = [Bus, BusClient, BusServer, Buckets, EventLog];
