import { Injectable } from '@nestjs/common';
import { nextBoundary, setsOf } from '@kimo/api';
import { Catalog, Loops, namesIn, type WakeAt, writeStatus } from '@kimo/controller';
import { setStatus } from './set-status';

@Injectable()
export class SetReconciler {
  constructor(
    loops: Loops,
    private readonly catalog: Catalog,
  ) {
    const { sets, templates } = catalog;
    const loop = loops.add({ name: 'set', keys: () => namesIn(sets), reconcile: (name) => this.reconcile(name) });
    sets.onChange(({ metadata }) => loop.enqueue(metadata.name));
    templates.onChange(({ metadata }, { before, gone }) => {
      if (gone || !before) for (const set of setsOf(metadata.name, sets.list())) loop.enqueue(set.metadata.name);
    });
  }

  private async reconcile(name: string): Promise<WakeAt> {
    const { sets, templates } = this.catalog;
    const set = sets.get(name);
    if (!set) return undefined;
    const now = Date.now();
    await writeStatus(
      sets,
      set,
      setStatus(set, (template) => templates.get(template) !== undefined, now),
    );
    return nextBoundary([set], now);
  }
}
