import { Module } from '@nestjs/common';
import { InstanceCacheModule } from '@kimo/caches';
import { KubernetesModule } from '@kimo/service';
import { TemplatesModule } from '../templates/templates.module';
import { ChecksController } from './checks.controller';
import { ChecksService } from './checks.service';

@Module({
  imports: [KubernetesModule, InstanceCacheModule, TemplatesModule],
  controllers: [ChecksController],
  providers: [ChecksService],
})
export class ChecksModule {}
