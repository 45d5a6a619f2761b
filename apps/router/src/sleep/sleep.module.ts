import { Module } from '@nestjs/common';
import { KubernetesModule } from '@kimo/service';
import { ConnectionObserversModule } from '../connection-observer';
import { RouteTableModule } from '../route-table';
import { ActivityReporter } from './activity-reporter.service';

/** Tells the instance controller which instances with an idleTimeout are in use. */
@Module({ imports: [ConnectionObserversModule, KubernetesModule, RouteTableModule], providers: [ActivityReporter] })
export class SleepModule {}
