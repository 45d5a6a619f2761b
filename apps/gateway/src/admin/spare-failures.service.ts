import { Injectable } from '@nestjs/common';
import { InstanceCache } from '@kimo/caches';
import type { ChallengeTemplate } from '@kimo/crd';
import { isPoolSpare } from '@kimo/domain';

/** Remembers why each template's last spare failed, because a failed spare is soon replaced by one that is starting. */
@Injectable()
export class SpareFailures {
  private readonly byTemplate = new Map<string, { revision?: string; message: string }>();

  constructor(instances: InstanceCache) {
    instances.all.onChange((instance, { before }) => {
      if (!isPoolSpare(instance)) return;
      const { phase, failure, templateRevision: revision } = instance.status ?? {};
      if (failure && !before?.status?.failure)
        this.byTemplate.set(instance.spec.templateRef, { revision, message: failure.message });
      if (phase === 'Running' && before?.status?.phase !== 'Running') this.byTemplate.delete(instance.spec.templateRef);
    });
  }

  /** Undefined if no spare of the template's present revision has failed since one last started. */
  findMessage({ metadata, spec, status }: ChallengeTemplate): string | undefined {
    const failure = this.byTemplate.get(metadata.name);
    return spec.pool?.size && failure?.revision === status?.revision ? failure?.message : undefined;
  }
}
