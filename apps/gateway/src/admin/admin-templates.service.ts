import { Injectable } from '@nestjs/common';
import type { Principal } from '@kimo/backend';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import type { AdminTemplateView } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import { claimableRevisionOf, isLiveInstance, isSpare, queueOf, readyRevision, templateView } from '@kimo/domain';
import { Clock } from '@kimo/service';
import { checkView } from '../checks/check-view';
import { TemplatesService } from '../templates/templates.service';
import { SpareFailures } from './spare-failures.service';

@Injectable()
export class AdminTemplatesService {
  constructor(
    private readonly templates: TemplatesService,
    private readonly templateCache: TemplateCache,
    private readonly instances: InstanceCache,
    private readonly spareFailures: SpareFailures,
    private readonly clock: Clock,
  ) {}

  listViews(caller: Principal): AdminTemplateView[] {
    return this.templates.listVisible(caller).map((template) => this.toView(template));
  }

  /** Counts instances in the cache, because the counts in the template's status are up to a second old. */
  private toView(template: ChallengeTemplate): AdminTemplateView {
    const { metadata, spec, status } = template;
    const instances = this.instances.ofTemplate(metadata.name);
    const owned = instances.filter(
      (instance) => isLiveInstance(instance) && !isSpare(instance) && !instance.spec.preview,
    );
    const revision = readyRevision(template);
    const readySpares = instances.filter((instance) => revision && claimableRevisionOf(instance) === revision).length;
    return {
      ...templateView(template),
      availability: this.templateCache.availability(metadata.name, this.clock.now()),
      message: status?.message || null,
      revision: status?.revision ?? null,
      instanceCount: owned.length,
      pending: owned.filter((instance) => (instance.status?.phase ?? 'Pending') === 'Pending').length,
      queued: owned.filter(queueOf).length,
      maxInstances: spec.maxInstances || null,
      poolSize: spec.pool?.size ?? 0,
      readySpares,
      poolProblem: (readySpares === 0 && this.spareFailures.findMessage(template)) || null,
      flagMode: spec.flagMode ?? 'static',
      check: checkView(template, instances),
    };
  }
}
