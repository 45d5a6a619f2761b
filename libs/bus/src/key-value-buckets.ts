import { Injectable } from '@nestjs/common';
import type { Principal } from '@kimo/backend';
import type { SharedFlag, UndeliveredEvent } from '@kimo/contracts';
import { BusConnection } from './bus-connection';
import { FlagRegistry } from './flag-registry';
import { KeyValueBucket } from './key-value-bucket';
import { BUCKETS } from './wire';

/** How far the delivery of one instance's events has come. */
export interface DeliveryCursor {
  /** The sequence number of the last event that was accepted or set aside. */
  readonly done: number;
  /** How many times in a row the platform has declined the next event. */
  readonly declined?: number;
  /** How many attempts to deliver the next event have failed, for any reason. */
  readonly failures?: number;
  /** When the next event is tried again, in epoch milliseconds. */
  readonly retryAt?: number;
  /** Why the last attempt failed, and when the first of these failures was. The health report shows this. */
  readonly failure?: { readonly since: number; readonly cause: string; readonly error: string };
}

export const SIGN_IN_RETENTION_MS = 24 * 3_600_000;

/** The platform's last answer about a credential that it once accepted. A refusal has no principal. */
export interface SignIn {
  readonly principal?: Principal;
  /** In epoch milliseconds. */
  readonly answeredAt: number;
}

@Injectable()
export class KeyValueBuckets {
  /** The key is the instance's UID. */
  readonly cursors: KeyValueBucket<DeliveryCursor>;
  /** The key is the event's id. */
  readonly undelivered: KeyValueBucket<UndeliveredEvent>;
  readonly flags: FlagRegistry;
  readonly sharedFlags: KeyValueBucket<SharedFlag>;
  /** The key is a digest of the flag. */
  readonly revokedFlags: KeyValueBucket<{ readonly revokedAt: string }>;
  /** The key is a digest of the credential. */
  readonly signIns: KeyValueBucket<SignIn>;
  /** Since when each health issue has lasted, so that all replicas of the adapter give the same time. */
  readonly health: KeyValueBucket<Record<string, string>>;

  constructor(bus: BusConnection) {
    this.cursors = new KeyValueBucket(bus, BUCKETS.cursors);
    this.undelivered = new KeyValueBucket(bus, BUCKETS.undelivered);
    this.flags = new FlagRegistry(new KeyValueBucket(bus, BUCKETS.flags));
    this.sharedFlags = new KeyValueBucket(bus, BUCKETS.sharedFlags);
    this.revokedFlags = new KeyValueBucket(bus, BUCKETS.revokedFlags);
    this.signIns = new KeyValueBucket(bus, BUCKETS.signIns);
    this.health = new KeyValueBucket(bus, BUCKETS.health);
  }
}
