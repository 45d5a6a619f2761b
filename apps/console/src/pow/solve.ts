import { Problem } from '../api/problem';
import type { Puzzle } from './search';
import type { Assignment, Report } from './worker';

const MAX_WORKERS = 8;

/** Searches on all cores but one. Gives the nonce, or nothing if the signal comes first. */
export async function solve(
  puzzle: Puzzle,
  onTried: (tries: number) => void,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (signal.aborted) return undefined;
  const lanes = Math.min(MAX_WORKERS, Math.max(1, (navigator.hardwareConcurrency || 2) - 1));
  const workers = Array.from({ length: lanes }, () => new Worker(new URL('./worker.ts', import.meta.url)));
  try {
    return await new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => resolve(undefined));
      workers.forEach((worker, lane) => {
        worker.onmessage = ({ data }: MessageEvent<Report>) =>
          'nonce' in data ? resolve(data.nonce) : onTried(data.tried);
        worker.onerror = () =>
          reject(new Problem('browser', 'The proof of work could not run. Reload the page, then try again.'));
        worker.postMessage({ ...puzzle, lane, lanes } satisfies Assignment);
      });
    });
  } finally {
    for (const worker of workers) worker.terminate();
  }
}
