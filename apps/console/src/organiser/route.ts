import { useSyncExternalStore } from 'react';

export interface Route {
  readonly page: string;
  readonly query: URLSearchParams;
}

function onNavigation(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function linkTo(page: string, query?: Record<string, string>): string {
  return `#/${page}${query ? `?${new URLSearchParams(query)}` : ''}`;
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(onNavigation, () => location.hash);
  const [, page = '', query = ''] = /^#\/([^?]*)\??(.*)$/.exec(hash) ?? [];
  return { page, query: new URLSearchParams(query) };
}
