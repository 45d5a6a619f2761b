import { createRemoteJWKSet, errors, type JWTVerifyGetKey } from 'jose';
import { Counter } from 'prom-client';
import { Unavailable } from '@kimo/backend';
import type { Clock } from '@kimo/service';

const failedFetches = new Counter({
  name: 'kimo_jwks_fetch_failures_total',
  help: 'Fetches of KIMO_JWKS_URL that failed.',
});

// A key that the platform has withdrawn is accepted for at most this long, as long as the URL answers.
const MAX_AGE_MS = 10 * 60_000;
// Neither tokens with unknown key ids nor an outage make KIMO fetch the keys more often than this.
const COOLDOWN_MS = 5_000;

/** The platform's public keys. The last keys that were fetched stay in use for as long as their URL is down. */
export class JwksCache {
  private readonly keySet: ReturnType<typeof createRemoteJWKSet>;
  private fetchedAt?: number;
  private lastFetch?: { startedAt: number; ended: Promise<void> };
  /** Set while the last fetch that ended has failed. */
  private outage?: Unavailable;

  constructor(
    url: URL,
    private readonly clock: Clock,
  ) {
    // jose stops using keys that are too old, so this class decides when to fetch.
    const options = { timeoutDuration: 4_000, cacheMaxAge: Infinity, cooldownDuration: Infinity };
    this.keySet = createRemoteJWKSet(url, options);
  }

  /** Throws Unavailable if the token's key is not known and the URL is down, because the key may be a new one. */
  readonly getKey: JWTVerifyGetKey = async (header, token) => {
    if (this.fetchedAt === undefined) await this.ensureKeys();
    else if (this.clock.now() - this.fetchedAt >= MAX_AGE_MS) {
      const fetched = this.fetchUnlessCoolingDown();
      // A player does not wait for a URL that is known to be down.
      if (!this.outage) await fetched;
    }
    try {
      return await this.keySet(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      await this.fetchUnlessCoolingDown();
      if (this.outage) throw this.outage;
      return this.keySet(header, token);
    }
  };

  /** Throws Unavailable if the keys have never been fetched, and cannot be now. */
  async ensureKeys(): Promise<void> {
    if (this.fetchedAt !== undefined) return;
    await this.fetch();
    if (this.outage) throw this.outage;
  }

  private fetchUnlessCoolingDown(): Promise<void> {
    const last = this.lastFetch;
    return last && this.clock.now() - last.startedAt < COOLDOWN_MS ? last.ended : this.fetch();
  }

  /** Never rejects. Concurrent calls share one request. */
  private fetch(): Promise<void> {
    if (this.keySet.reloading && this.lastFetch) return this.lastFetch.ended;
    const ended = this.keySet.reload().then(
      () => {
        this.fetchedAt = this.clock.now();
        this.outage = undefined;
      },
      (error: unknown) => {
        failedFetches.inc();
        const message = "The scoring platform's keys cannot be fetched. Try again in a moment.";
        this.outage = new Unavailable(message).because(error);
      },
    );
    this.lastFetch = { startedAt: this.clock.now(), ended };
    return ended;
  }
}
