import { Module } from '@nestjs/common';
import { BusModule } from './bus.module';
import { JetStreamInspector } from './jetstream-inspector';
import { JetStreamProvisioner } from './jetstream-provisioner';

/** Creates the streams and the buckets. The configuration must have an EventLogConfig and a JetStreamConfig. */
@Module({
  imports: [BusModule],
  providers: [JetStreamInspector, JetStreamProvisioner],
  exports: [JetStreamInspector, JetStreamProvisioner],
})
export class JetStreamProvisionerModule {}
