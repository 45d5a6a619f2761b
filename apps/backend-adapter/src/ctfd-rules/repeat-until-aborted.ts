import { setTimeout as delay } from 'node:timers/promises';

/** Runs the task now, and again `pauseMs` after each run has ended. The task must not reject. */
export async function repeatUntilAborted(
  task: () => Promise<void>,
  pauseMs: number,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    await task();
    await delay(pauseMs, undefined, { signal, ref: false }).catch(() => undefined);
  }
}
