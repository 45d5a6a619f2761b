import { isKubeError } from '@kimo/kube';
import { errorMessage } from '@kimo/primitives';
import PQueue from 'p-queue';
import { CliError } from '../command-line/cli-error';
import { clearProgress } from '../command-line/output';
import { TestProgress } from './test-progress';
import type { TestOutcome, TestReport } from './test-result';

export interface ChallengeTest {
  readonly name: string;
  readonly folder: string | null;
  readonly run: () => Promise<TestOutcome>;
}

/** A missing cluster or builder says nothing about one challenge, and would fail all the others too. */
function endsTheRun(error: unknown): boolean {
  if (!(error instanceof CliError)) return isKubeError(error, 0);
  return error.code === 'unavailable' || ['no_builder', 'not_embedded', 'unauthenticated'].includes(error.reason ?? '');
}

/**
 * Runs `jobs` tests at a time. A fault in one challenge becomes its result. Any other fault aborts `stop`, and is
 * thrown once every test has cleaned up.
 */
export async function runTests(
  tests: readonly ChallengeTest[],
  jobs: number,
  stop: AbortController,
): Promise<TestReport[]> {
  const progress = new TestProgress(tests.length);
  async function runOne({ name, folder, run }: ChallengeTest): Promise<TestReport[]> {
    if (stop.signal.aborted) return [];
    progress.start(name);
    const startedAt = Date.now();
    const outcome = await run().catch((error: unknown): TestOutcome => {
      if (endsTheRun(error))
        stop.abort(error instanceof CliError ? error : new CliError('unavailable', errorMessage(error)));
      return { result: 'error', message: errorMessage(error) };
    });
    if (stop.signal.aborted) return [];
    const report = { name, folder, ...outcome, durationMs: Date.now() - startedAt };
    progress.finish(report);
    return [report];
  }
  const reports = await new PQueue({ concurrency: jobs }).addAll(tests.map((test) => () => runOne(test)));
  clearProgress();
  stop.signal.throwIfAborted();
  return reports.flat();
}
