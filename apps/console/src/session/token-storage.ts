import { readStorage, writeStorage } from './browser-storage';
import { parseTokenFragment } from './token-parsing';

const KEY = 'kimo.token';

/** Removes the token from the URL and returns it, so that a copied link or a screenshot does not leak the token. */
export function takeTokenFromUrl(): string | undefined {
  const token = parseTokenFragment(location.hash);
  if (token) history.replaceState(null, '', location.pathname + location.search);
  return token;
}

export function loadToken(): string | undefined {
  return readStorage('sessionStorage', KEY) ?? readStorage('localStorage', KEY);
}

/** A player stays signed in on this browser, and an organiser only in this tab. */
export function saveToken(token: string, admin: boolean): void {
  writeStorage('sessionStorage', KEY, token);
  if (!admin) writeStorage('localStorage', KEY, token);
}

/** Removes this token, or without one, every token. */
export function removeToken(token?: string): void {
  for (const area of ['sessionStorage', 'localStorage'] as const)
    if (!token || readStorage(area, KEY) === token) writeStorage(area, KEY, undefined);
}
