import { Module } from '@nestjs/common';
import { AdmissionModule } from '@kimo/admission';
import { InstanceCacheModule, TemplateCacheModule } from '@kimo/caches';
import { RateLimitModule } from '../rate-limit/rate-limit.module';
import { TemplatesModule } from '../templates/templates.module';
import { InstanceReader } from './instance-reader.service';
import { InstanceWaiter } from './instance-waiter.service';
import { InstanceWriter } from './instance-writer.service';
import { InstancesController } from './instances.controller';

/** Reads and changes existing instances. StartModule starts new ones. */
@Module({
  imports: [InstanceCacheModule, TemplateCacheModule, AdmissionModule, TemplatesModule, RateLimitModule],
  controllers: [InstancesController],
  providers: [InstanceReader, InstanceWaiter, InstanceWriter],
  exports: [InstanceReader, InstanceWaiter, InstanceWriter],
})
export class InstancesModule {}
