import { EXIT } from './exit';

// One Ctrl-C can arrive twice: from the terminal, and passed on by npm.
const ECHO_MS = 2_000;

/** Aborts on the first request to stop. A later one ends the process at once, and with it all that it started. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const onSignal = (): void => {
    firstAt ??= Date.now();
    if (Date.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, onSignal);
  // The terminal may be gone, and the clean-up must still finish.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  return controller.signal;
}
