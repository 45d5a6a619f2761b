import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type Principal, Unavailable } from '@kimo/backend';
import { FairQueue } from './fair-queue';

/** How long a player who is in the grace period waits for the platform. */
export const RECHECK_WAIT_MS = 1_000;

const MAX_TURNED_AWAY = 50_000;

/** The platform was not asked, because too many other sign-ins were waiting for it. */
export class TooManySignIns extends Unavailable {
  constructor() {
    super('Too many sign-ins are waiting for the scoring platform. Try again in a moment.', 1);
  }
}

const LIMITS = { maxWaitMs: 5_000, maxWaiting: 1_000, createOverloadError: () => new TooManySignIns() };

type Call = () => Promise<Principal>;

/**
 * Shares out the platform's capacity. Bad tokens fail, which leaves their queue only a few calls at a time, so they wait
 * in KIMO and not in the platform, where they would be ahead of everybody.
 */
@Injectable()
export class SignInQueues {
  /** No player depends on these calls, so they give way as soon as the platform is slow. */
  private readonly rechecks = new FairQueue({ ...LIMITS, slowMs: RECHECK_WAIT_MS });
  private readonly knownCredentials = new FairQueue(LIMITS);
  private readonly newCredentials = new FairQueue(LIMITS);
  private readonly turnedAway = new LRUCache<string, true>({ max: MAX_TURNED_AWAY });

  /** For a credential in its grace period. */
  recheck({ team }: Principal, call: Call): Promise<Principal> {
    return this.rechecks.run(team, call);
  }

  /** For a credential that the platform has accepted before, when its last answer cannot stand in. */
  checkKnown({ team }: Principal, call: Call): Promise<Principal> {
    return this.knownCredentials.run(team, call);
  }

  /**
   * Client addresses take turns. A player may share an address with a flood, and unlike a guesser tries the same token
   * again, so second tries have a turn of their own.
   */
  async checkNew(credentialKey: string, clientAddress: string | undefined, call: Call): Promise<Principal> {
    const turn = JSON.stringify([clientAddress, this.turnedAway.has(credentialKey)]);
    try {
      return await this.newCredentials.run(turn, call);
    } catch (error) {
      if (error instanceof TooManySignIns) this.turnedAway.set(credentialKey, true);
      throw error;
    }
  }
}
