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
const listeners = new Set<() => void>();

function setRoute(changed: Route): void {
  route = changed;
  for (const listener of listeners) listener();
}

addEventListener('hashchange', () => setRoute(readRoute(route.navigations + 1)));

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function linkTo(page: string, query?: Record<string, string>): string {
  return `#/${page}${query ? `?${new URLSearchParams(query)}` : ''}`;
}

/** Keeps a page's state in the URL for Back and reload, without a navigation. An empty value removes the parameter. */
export function setUrlParameter(name: string, value: string): void {
  const filled = Object.entries({ ...Object.fromEntries(route.query), [name]: value }).filter(
    ([, each]) => each !== '',
  );
  setRoute({ ...route, query: new URLSearchParams(filled) });
  history.replaceState(null, '', linkTo(route.page, filled.length > 0 ? Object.fromEntries(filled) : undefined));
}

export function useRoute(): Route {
  return useSyncExternalStore(subscribe, () => route);
}
