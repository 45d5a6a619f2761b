import { LRUCache } from 'lru-cache';
import { digestOf } from '@kimo/domain';
import type { Clock } from '@kimo/service';
import { asJsonObject } from '../../json-object';
import type { PlatformResponse } from '../platform-api';

const MAX_TOKENS = 50_000;

/** CTFd stores times in UTC, and may leave the zone out. */
function parseExpiration(token: unknown): number {
  const expiration = String(asJsonObject(token)?.expiration);
  return Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(expiration) ? expiration : `${expiration}Z`);
}

/**
 * Finds out how long a token is sure to be valid. CTFd lists an account's tokens without their values, so the answer is
 * the next expiry of any of them.
 */
export class TokenExpiries {
  private readonly known = new LRUCache<string, number>({ max: MAX_TOKENS });

  constructor(private readonly clock: Clock) {}

  /** Returns undefined if CTFd names no expiry. A token's expiry never changes, so CTFd is seldom asked twice. */
  async find(credential: string, listTokens: () => Promise<PlatformResponse>): Promise<number | undefined> {
    const key = digestOf(64, credential);
    const now = this.clock.now();
    let expiry = this.known.get(key);
    if (expiry === undefined || expiry <= now) {
      const tokens = (await listTokens()).json?.data;
      // CTFd does not show the list to an account whose email address is not verified.
      if (!Array.isArray(tokens)) return undefined;
      expiry = tokens.map(parseExpiration).reduce((next, time) => (time > now && time < next ? time : next), Infinity);
      this.known.set(key, expiry);
    }
    return Number.isFinite(expiry) ? expiry : undefined;
  }
}
