import { setTimeout as delay } from 'node:timers/promises';
import { run } from '../process/run';

const RETRY_MS = 250;

/**
 * Deletes the conntrack entries of an address, and never rejects. The command fails if an entry ends while it runs, so
 * it is repeated until it succeeds: the next pod with this address is cut off until then.
 */
export async function flushConntrack(
  address: string,
  onError: (error: unknown) => void,
  runCommand: (command: string[]) => Promise<unknown> = run,
): Promise<void> {
  const tryDelete = (side: string): Promise<boolean> =>
    runCommand(['conntrack', '--delete', side, address]).then(
      () => true,
      (error: unknown) => {
        const foundNothing = /\b0 flow entries/.test(String(error));
        if (!foundNothing) onError(error);
        return foundNothing;
      },
    );
  // --reply-src finds the connections to the address, including those that were made through a Service.
  for (const side of ['--orig-src', '--reply-src']) while (!(await tryDelete(side))) await delay(RETRY_MS);
}
