import { setTimeout as delay } from 'node:timers/promises';

/** Repeats `probe` until `isDone` or the time is up, and gives its last result either way. */
export async function poll<T>(
  probe: () => Promise<T>,
  isDone: (result: T) => boolean,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    signal?.throwIfAborted();
    const result = await probe();
    if (isDone(result) || Date.now() >= deadline) return result;
    await delay(250, undefined, { signal });
  }
}
