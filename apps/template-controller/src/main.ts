import { Module } from '@nestjs/common';
import { Instances } from '@kimo/admission';
import { Catalog, CONTROLLER_PROVIDERS, Recorder } from '@kimo/controller';
import { runService } from '@kimo/service';
import { Demand } from './demand';
import { FlagSources } from './flag-sources';
import { PoolReconciler } from './pool.reconciler';
import { Revisions } from './revisions';
import { TemplateReconciler } from './template.reconciler';

@Module({
  providers: [
    ...CONTROLLER_PROVIDERS,
    ...[Catalog, Instances, Recorder, FlagSources, Revisions, TemplateReconciler, Demand, PoolReconciler],
  ],
})
class TemplateControllerModule {}

runService('template-controller', TemplateControllerModule);
