import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { BusConnection, KeyValueBuckets } from '@kimo/bus';
import { digestOf } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { Clock } from '@kimo/service';

const REFRESH_MS = 5_000;
const RETRY_MS = 500;

// The key is stored in JetStream, so a change needs a migration.
const keyOf = (flagDigest: string): string => digestOf(64, 'revoked', flagDigest);

/** The flags that an organiser has withdrawn. A copy in memory lets live instances' flags verify while NATS is down. */
@Injectable()
export class RevokedFlags implements OnModuleInit {
  /** Undefined until the bucket has been listed once. */
  private keys?: Set<string>;

  constructor(
    private readonly bus: BusConnection,
    private readonly buckets: KeyValueBuckets,
    private readonly clock: Clock,
  ) {}

  onModuleInit(): void {
    this.bus.whileConnected((_, disconnected) => void this.keepCopy(disconnected));
  }

  /** Returns when the flag was first revoked. */
  async revoke(flagDigest: string): Promise<string> {
    const revokedAt = toTimestamp(this.clock.now());
    await this.buckets.revokedFlags.swap(keyOf(flagDigest), { revokedAt }, 0);
    return (await this.findRevokedAt(flagDigest)) ?? revokedAt;
  }

  async findRevokedAt(flagDigest: string): Promise<string | undefined> {
    const entry = await this.buckets.revokedFlags.get(keyOf(flagDigest));
    if (entry) this.keys?.add(keyOf(flagDigest));
    return entry?.value.revokedAt;
  }

  async has(flagDigest: string): Promise<boolean> {
    try {
      return (await this.findRevokedAt(flagDigest)) !== undefined;
    } catch (error) {
      if (!this.keys) throw error;
      return this.keys.has(keyOf(flagDigest));
    }
  }

  private async keepCopy(disconnected: AbortSignal): Promise<void> {
    while (!disconnected.aborted) {
      // The provisioner reports a bucket that is missing or does not answer.
      const keys = await this.buckets.revokedFlags.keysMatching('*').catch(() => undefined);
      // A listing may be older than a revocation that this replica has just made.
      if (keys) this.keys = new Set([...(this.keys ?? []), ...keys]);
      await delay(keys ? REFRESH_MS : RETRY_MS, undefined, { signal: disconnected, ref: false }).catch(() => undefined);
    }
  }
}
