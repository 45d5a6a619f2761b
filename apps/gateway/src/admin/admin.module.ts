import { Module } from '@nestjs/common';
import { BusModule } from '@kimo/bus';
import { InstanceCacheModule, TemplateCacheModule } from '@kimo/caches';
import { ChecksModule } from '../checks/checks.module';
import { InstancesModule } from '../instances/instances.module';
import { TemplatesModule } from '../templates/templates.module';
import { AdminTemplatesService } from './admin-templates.service';
import { AdminController } from './admin.controller';
import { BulkResetService } from './bulk-reset.service';
import { EditsController } from './edits.controller';
import { SpareFailures } from './spare-failures.service';

@Module({
  imports: [BusModule, InstanceCacheModule, TemplateCacheModule, TemplatesModule, InstancesModule, ChecksModule],
  controllers: [AdminController, EditsController],
  providers: [AdminTemplatesService, BulkResetService, SpareFailures],
})
export class AdminModule {}
