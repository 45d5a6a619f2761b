import { useSyncExternalStore } from 'react';

interface Route {
  readonly page: string;
  readonly query: URLSearchParams;
  /** Counts the links that were followed, Back and Forward included. */
  readonly navigations: number;
}

function readRoute(navigations: number): Route {
  const [, page = '', query = ''] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { page, query: new URLSearchParams(query), navigations };
}

let route = readRoute(0);
addEventListener('hashchange', () => (route = readRoute(route.navigations + 1)));

function subscribeToHash(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function linkTo(page: string, query?: Record<string, string>): string {
  return `#/${page}${query ? `?${new URLSearchParams(query)}` : ''}`;
}

/** Keeps a page's state in the URL for Back and reload, without a navigation. */
export function replaceUrlQuery(query: Record<string, string>): void {
  const filled = Object.entries(query).filter(([, value]) => value !== '');
  history.replaceState(null, '', linkTo(route.page, filled.length > 0 ? Object.fromEntries(filled) : undefined));
}

/** The route as of the last navigation. */
export function useRoute(): Route {
  return useSyncExternalStore(subscribeToHash, () => route);
}
