import { Injectable } from '@nestjs/common';
import { Counter, Gauge } from 'prom-client';
import { ShardCoordinator } from '@kimo/controller';
import { CHECK_RESULTS, type CheckResult } from '@kimo/crd';
import { CheckCaches } from './check-caches';

@Injectable()
export class CheckMetrics {
  private readonly finished = new Counter({
    name: 'kimo_checks_total',
    help: 'Checks that have finished.',
    labelNames: ['result'],
  });

  constructor({ templates }: CheckCaches, shards: ShardCoordinator) {
    for (const result of CHECK_RESULTS) this.finished.inc({ result }, 0);
    new Gauge({
      name: 'kimo_check_result',
      help: "1 for the result of each template's latest check, and 0 for the other results. One replica reports each template.",
      labelNames: ['template', 'result'],
      collect() {
        this.reset();
        for (const { metadata, status } of templates.list()) {
          if (!status?.check || !shards.owns(metadata.name)) continue;
          for (const result of CHECK_RESULTS)
            this.set({ template: metadata.name, result }, Number(result === status.check.result));
        }
      },
    });
  }

  countFinished(result: CheckResult): void {
    this.finished.inc({ result });
  }
}
