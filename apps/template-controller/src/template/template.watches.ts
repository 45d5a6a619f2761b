import { Injectable, type OnModuleInit } from '@nestjs/common';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { ControllerManager, namesIn } from '@kimo/controller';
import { hasReleasedSlot, holdsSlot, isCheckInstance, LABELS } from '@kimo/domain';
import { Clock } from '@kimo/service';
import { referencesObject, SOURCE_KINDS } from './content-references';
import { RevisionService } from './revision.service';
import { ConfigMapSecretCaches } from './configmap-secret-caches';
import { TemplateReconciler } from './template.reconciler';

// The counts in a template's status are only for people, so a burst of starts may share one write a second.
const COUNT_DELAY_MS = 1_000;

/** Declares which changes make TemplateReconciler run. */
@Injectable()
export class TemplateWatches implements OnModuleInit {
  constructor(
    private readonly manager: ControllerManager,
    private readonly reconciler: TemplateReconciler,
    private readonly templateCache: TemplateCache,
    private readonly instances: InstanceCache,
    private readonly sources: ConfigMapSecretCaches,
    private readonly revisions: RevisionService,
    private readonly clock: Clock,
  ) {}

  onModuleInit(): void {
    const { templates } = this.templateCache;
    const queue = this.manager.register({
      name: 'template',
      keys: () => namesIn(templates),
      reconcile: (name) => this.reconciler.reconcile(name),
    });
    const enqueueLater = (name: string): void => queue.enqueueAt(name, this.clock.now() + COUNT_DELAY_MS);

    templates.onChange(({ metadata, status }, { before }) => {
      const hasNewResult = before?.status?.check?.finishedAt !== status?.check?.finishedAt;
      if (before?.metadata.generation === metadata.generation && !hasNewResult) enqueueLater(metadata.name);
      else queue.enqueue(metadata.name);
    });
    for (const kind of SOURCE_KINDS) {
      this.sources.ofKind(kind).onChange(({ metadata: { name, labels } }, { deleted }) => {
        for (const { metadata, spec } of templates.list()) {
          const isLostCopy = deleted && labels?.[LABELS.challenge] === metadata.name;
          if (isLostCopy || referencesObject(spec, kind, name)) queue.enqueue(metadata.name);
        }
      });
    }
    this.revisions.all.onChange(({ metadata }, { deleted }) => {
      if (deleted) queue.enqueue(metadata.ownerReferences?.[0]?.name ?? '');
    });
    this.instances.all.onChange((instance, { deleted }) => {
      const name = instance.spec.templateRef;
      const template = templates.get(name);
      const needsSlot = !deleted && !hasReleasedSlot(instance) && !isCheckInstance(instance);
      // A change of slots is reconciled at once, because a player may be waiting. Other changes affect only the counts.
      if (template?.spec.maxInstances && holdsSlot(template, instance) !== needsSlot) queue.enqueue(name);
      else enqueueLater(name);
    });
  }
}
