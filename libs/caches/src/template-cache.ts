import { Injectable } from '@nestjs/common';
import type { ChallengeInstance, ChallengeSet, ChallengeTemplate } from '@kimo/crd';
import {
  nextScheduleChange,
  NOT_RESTORING,
  setsOfTemplate,
  templateAvailability,
  templateClosingTime,
  withClosingTime,
} from '@kimo/domain';
import { type ResourceCache, SETS, TEMPLATES } from '@kimo/kube';
import { InformerFactory } from '@kimo/service';
import { TemplateCacheConfig } from './template-cache.config';

/** The templates, and the sets that open and close them. */
@Injectable()
export class TemplateCache {
  readonly templates: ResourceCache<ChallengeTemplate>;
  readonly sets: ResourceCache<ChallengeSet>;
  private readonly requireSet: boolean;

  constructor(informers: InformerFactory, config: TemplateCacheConfig) {
    this.requireSet = config.requireSet;
    this.templates = informers.watch(TEMPLATES, { labelSelector: NOT_RESTORING });
    this.sets = informers.watch(SETS);
  }

  availability(
    template: string,
    now: number,
    sets: readonly ChallengeSet[] = this.sets.list(),
  ): 'open' | 'warming' | 'closed' {
    return templateAvailability(template, sets, this.requireSet, now);
  }

  isOpen(template: string, now: number): boolean {
    return this.availability(template, now) === 'open';
  }

  /** The instance with `status.closesAt` as the sets have it now. */
  withClosingTime(
    instance: ChallengeInstance,
    now: number,
    sets: readonly ChallengeSet[] = this.sets.list(),
  ): ChallengeInstance {
    return withClosingTime(instance, templateClosingTime(instance.spec.templateRef, sets, now));
  }

  /** When one of the template's sets next warms up, opens or closes. */
  nextChange(template: string, now: number): number | undefined {
    return nextScheduleChange(setsOfTemplate(template, this.sets.list()), now);
  }

  /** Calls the listener with each template whose schedule may have been edited. */
  onScheduleChange(listener: (template: string) => void): void {
    this.sets.onChange((set, { before, deleted }) => {
      if (!deleted && before?.metadata.generation === set.metadata.generation) return;
      for (const template of new Set([...set.spec.challenges, ...(before?.spec.challenges ?? [])])) listener(template);
    });
  }
}
