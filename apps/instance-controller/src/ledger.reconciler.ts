import { Injectable } from '@nestjs/common';
import { Instances, ledgerName, Ledgers } from '@kimo/admission';
import { isLive, isSpare } from '@kimo/api';
import { Loops, namesIn } from '@kimo/controller';

// Admission never counts an ended instance, so tidying can wait, and one write can cover several.
const DELAY_MS = 2_000;

/** Takes ended instances off the ledgers, so that nothing of them is left. */
@Injectable()
export class LedgerReconciler {
  constructor(loops: Loops, ledgers: Ledgers, instances: Instances) {
    const loop = loops.add({
      name: 'ledger',
      keys: () => namesIn(ledgers.leases),
      reconcile: (name) => ledgers.sweep(name),
      concurrency: 4,
    });
    const later = (name: string): void => loop.enqueueAt(name, Date.now() + DELAY_MS);
    ledgers.leases.onChange(({ metadata }) => later(metadata.name));
    instances.all.onChange((instance, { gone }) => {
      if (!isSpare(instance) && (gone || !isLive(instance))) later(ledgerName(instance.spec));
    });
  }
}
