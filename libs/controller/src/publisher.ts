import { Injectable } from '@nestjs/common';
import { Instances } from '@kimo/admission';
import type { ChallengeInstance } from '@kimo/api';
import { Bus } from '@kimo/bus';
import { Catalog } from './catalog';
import { Loops } from './loops';
import { Outbox } from './outbox';

/** Empties outboxes in a loop of its own, so that no reconciler ever waits for NATS. */
@Injectable()
export class Publisher {
  constructor(
    private readonly loops: Loops,
    private readonly bus: Bus,
    private readonly outbox: Outbox,
    private readonly instances: Instances,
    private readonly catalog: Catalog,
  ) {}

  start(concerns: (instance: ChallengeInstance) => boolean, onFlushed?: (instance: ChallengeInstance) => void): void {
    const { all } = this.instances;
    const isDue = (instance: ChallengeInstance): boolean => concerns(instance) && !this.outbox.isFlushed(instance);
    const loop = this.loops.add({
      name: 'events',
      keys: () => all.list().flatMap((instance) => (isDue(instance) ? [instance.metadata.name] : [])),
      reconcile: async (name) => {
        const instance = all.get(name);
        if (!instance || !isDue(instance) || !this.bus.isConnected) return undefined;
        const template = this.catalog.templates.get(instance.spec.templateRef);
        await this.outbox.flush(instance, this.instances.viewContext(instance, template));
        if (all.get(name)?.metadata.uid === instance.metadata.uid) onFlushed?.(instance);
        else this.outbox.forget(instance);
        return undefined;
      },
    });
    all.onChange((instance, { gone }) => {
      if (gone) this.outbox.forget(instance);
      else if (isDue(instance)) loop.enqueue(instance.metadata.name);
    });
    this.bus.whileConnected(() => loop.enqueueAll());
  }
}
