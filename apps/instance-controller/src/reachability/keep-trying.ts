import { setTimeout as delay } from 'node:timers/promises';

export interface Persistence {
  readonly deadline: number;
  readonly pauseMs: () => number;
  /** Whether the next attempt may begin while the last is still open. */
  readonly overlap: boolean;
}

/** Whether an attempt succeeds before the deadline. */
export async function keepTrying(
  attempt: () => Promise<boolean>,
  { deadline, pauseMs, overlap }: Persistence,
): Promise<boolean> {
  let succeed: (succeeded: true) => void = () => undefined;
  const success = new Promise<true>((resolve) => (succeed = resolve));
  while (Date.now() < deadline) {
    const ended = attempt().then(
      (succeeded) => succeeded && succeed(true),
      () => undefined,
    );
    if (!overlap) await Promise.race([success, ended]);
    if (await Promise.race([success, delay(pauseMs(), false)])) return true;
  }
  return false;
}
