import { readStorage, writeStorage } from './browser-storage';
import { parseTokenFragment } from './token-parsing';

const KEY = 'kimo.token';
// A tab that was discarded or showed another page hears of no sign-out. It finds that this time differs from its copy.
const SIGNED_OUT_AT_KEY = 'kimo.signed-out-at';

/** Removes the token from the URL and returns it, so that a copied link or a screenshot does not leak the token. */
export function takeTokenFromUrl(): string | undefined {
  const token = parseTokenFragment(location.hash);
  if (token) history.replaceState(null, '', location.pathname + location.search);
  return token;
}

export function loadToken(): string | undefined {
  if (readStorage('sessionStorage', SIGNED_OUT_AT_KEY) !== readStorage('localStorage', SIGNED_OUT_AT_KEY))
    writeStorage('sessionStorage', KEY, undefined);
  return readStorage('sessionStorage', KEY) ?? readStorage('localStorage', KEY);
}

/** A player stays signed in on this browser, and an organiser only in this tab. */
export function saveToken(token: string, admin: boolean): void {
  writeStorage('sessionStorage', KEY, token);
  writeStorage('sessionStorage', SIGNED_OUT_AT_KEY, readStorage('localStorage', SIGNED_OUT_AT_KEY));
  if (!admin) writeStorage('localStorage', KEY, token);
}

export function removeToken(token: string): void {
  for (const area of ['sessionStorage', 'localStorage'] as const)
    if (readStorage(area, KEY) === token) writeStorage(area, KEY, undefined);
}

/** Removes the browser's token, and records the time, so that each tab discards a token that it saved earlier. */
export function invalidateAllTokens(): void {
  writeStorage('localStorage', KEY, undefined);
  writeStorage('localStorage', SIGNED_OUT_AT_KEY, String(Date.now()));
}
