import useSWR from 'swr';
import { useSession } from '../session/session';
import type { Problem } from './problem';

export interface Resource<T> {
  /** The last good answer. It stays through a failed refresh. */
  readonly data: T | undefined;
  readonly problem: Problem | undefined;
  readonly refresh: () => void;
}

const RETRY_MS = 3_000;

/** Reads a route, and reads it again every `everyMs` while the tab is visible. */
export function useResource<T>(path: string, everyMs = 0): Resource<T> {
  const { client } = useSession();
  const { data, error, mutate } = useSWR<T, Problem>(path, () => client.send<T>('GET', path), {
    refreshInterval: everyMs,
    onErrorRetry: (problem, _key, _config, retry, options) => {
      if (problem.code !== 'not_found' && problem.code !== 'invalid_request')
        setTimeout(() => void retry(options), Math.max(RETRY_MS, (problem.retryAfterSeconds ?? 0) * 1_000));
    },
  });
  return { data, problem: error, refresh: () => void mutate() };
}
