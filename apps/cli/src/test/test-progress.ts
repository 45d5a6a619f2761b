import { printMessage, showProgress } from '../command-line/output';
import { formatResult, titleOf } from './print-test-reports';
import type { TestReport } from './test-result';

/** Shows which challenges are being tested, and prints a line when each has finished. */
export class TestProgress {
  private readonly running = new Set<string>();
  private finished = 0;

  constructor(private readonly total: number) {}

  start(name: string): void {
    this.running.add(name);
    this.show();
  }

  finish(report: TestReport): void {
    this.running.delete(report.name ?? '');
    printMessage(`[${++this.finished}/${this.total}] ${titleOf(report)}: ${formatResult(report.result)}`);
    this.show();
  }

  private show(): void {
    if (this.running.size > 0) showProgress(`Testing ${[...this.running].join(', ')}`);
  }
}
