import { Injectable } from '@nestjs/common';
import { Bucket } from './bucket';
import { Bus } from './bus';
import type { SharedFlag, UndeliveredEvent } from './contracts';
import { FlagRegister } from './flag-register';
import { BUCKETS } from './wire';

/** How far the delivery of one instance's events has come. */
export interface Cursor {
  /** The last sequence that was accepted or set aside. */
  readonly done: number;
  /** How often the platform has declined the next one, in a row. */
  readonly declined?: number;
  /** How often the next one has failed in any way, and when it is tried again. */
  readonly failures?: number;
  readonly retryAt?: number;
}

@Injectable()
export class Buckets {
  /** By instance UID. */
  readonly cursors: Bucket<Cursor>;
  /** By event id. */
  readonly undelivered: Bucket<UndeliveredEvent>;
  readonly flags: FlagRegister;
  readonly sharedFlags: Bucket<SharedFlag>;

  constructor(bus: Bus) {
    this.cursors = new Bucket(bus, BUCKETS.cursors);
    this.undelivered = new Bucket(bus, BUCKETS.undelivered);
    this.flags = new FlagRegister(new Bucket(bus, BUCKETS.flags));
    this.sharedFlags = new Bucket(bus, BUCKETS.sharedFlags);
  }
}
