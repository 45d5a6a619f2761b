import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Principal } from '@kimo/backend';
import { KeyValueBuckets, SIGN_IN_RETENTION_MS, type SignIn } from '@kimo/bus';
import { isSameJson } from '@kimo/primitives';
import { Clock, Logger } from '@kimo/service';
import { BackendAdapterConfig } from '../backend-adapter.config';
import { withDeadline } from '../with-deadline';

const MAX_IN_MEMORY = 50_000;
const JETSTREAM_DEADLINE_MS = 1_500;
// A player is checked every few seconds. Storing an unchanged answer less often takes a fifteenth off the grace period.
const WRITES_PER_GRACE_PERIOD = 15;

/** What was known under one key before the platform was asked. */
export interface SignInEntry {
  readonly key: string;
  readonly latest?: SignIn;
  readonly stored?: { readonly value: SignIn; readonly revision: number };
}

/** Of two answers from the same millisecond, a refusal counts. */
function newerOf(a: SignIn | undefined, b: SignIn | undefined): SignIn | undefined {
  if (!a || !b) return a ?? b;
  return b.answeredAt > a.answeredAt || (b.answeredAt === a.answeredAt && !b.principal) ? b : a;
}

/**
 * Keeps the platform's last answer about each credential that it has accepted. JetStream shares the answers, so that a
 * ban which one replica has seen holds on all, and a restart forgets nobody. A copy in memory stands in while JetStream
 * fails, so no method rejects.
 */
@Injectable()
export class SignInStore {
  private readonly inMemory = new LRUCache<string, SignIn>({ max: MAX_IN_MEMORY, ttl: SIGN_IN_RETENTION_MS });

  constructor(
    private readonly buckets: KeyValueBuckets,
    private readonly config: BackendAdapterConfig,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  async read(key: string): Promise<SignInEntry> {
    const stored = await this.tryJetStream(() => this.buckets.signIns.get(key));
    return { key, stored, latest: this.keepInMemory(key, stored?.value) };
  }

  /** Neither write replaces a refusal that arrived while the platform was being asked. */
  async recordAcceptance({ key, stored }: SignInEntry, principal: Principal, askedAt: number): Promise<void> {
    const signIn = { principal, answeredAt: askedAt };
    this.keepInMemory(key, signIn);
    const isRecent = stored && askedAt - stored.value.answeredAt < this.config.authGraceMs / WRITES_PER_GRACE_PERIOD;
    if (isRecent && isSameJson(stored.value.principal, principal)) return;
    await this.tryJetStream(() => this.buckets.signIns.swap(key, signIn, stored?.revision ?? 0));
  }

  /** Stores nothing about a credential that was never accepted, so a flood of bad tokens takes up no room. */
  async recordRefusal({ key, latest, stored }: SignInEntry): Promise<void> {
    if (!latest?.principal && !stored?.value.principal) return;
    const signIn = { answeredAt: this.clock.now() };
    this.inMemory.set(key, signIn);
    await this.tryJetStream(() => this.buckets.signIns.put(key, signIn));
  }

  private keepInMemory(key: string, signIn: SignIn | undefined): SignIn | undefined {
    const latest = newerOf(this.inMemory.get(key), signIn);
    if (latest && latest === signIn) this.inMemory.set(key, latest);
    return latest;
  }

  private async tryJetStream<T>(call: () => Promise<T>): Promise<T | undefined> {
    try {
      return await withDeadline(JETSTREAM_DEADLINE_MS, () => new Error('JetStream did not answer in time'), call);
    } catch (error) {
      this.logger.warnThrottled('cannot share sign-ins with other replicas', error);
      return undefined;
    }
  }
}
