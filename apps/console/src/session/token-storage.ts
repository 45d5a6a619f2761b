import { recall, remember } from './storage';
import { tokenInFragment } from './token-text';

const KEY = 'kimo.token';

/** Takes the token out of the address, so that it is not shared with a copied link or a screenshot. */
export function takeLinkToken(): string | undefined {
  const token = tokenInFragment(location.hash);
  if (token) history.replaceState(null, '', location.pathname + location.search);
  return token;
}

export function storedToken(): string | undefined {
  return recall('sessionStorage', KEY) ?? recall('localStorage', KEY);
}

/** A player stays signed in on this browser, and an organiser only in this tab. */
export function keepToken(token: string, admin: boolean): void {
  remember('sessionStorage', KEY, token);
  if (!admin) remember('localStorage', KEY, token);
}

export function forgetToken(token: string): void {
  for (const area of ['sessionStorage', 'localStorage'] as const)
    if (recall(area, KEY) === token) remember(area, KEY, undefined);
}
