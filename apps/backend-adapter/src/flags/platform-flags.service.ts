import { Injectable } from '@nestjs/common';
import { KeyValueBuckets } from '@kimo/bus';
import { flagDigest, trimFlag } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { Clock, Logger } from '@kimo/service';

const NOBODY_IN_PARTICULAR = { team: null, teamName: null, player: null, playerName: null, instance: null };

/** Records the flags that a platform sends to every team alike. */
@Injectable()
export class PlatformFlags {
  constructor(
    private readonly buckets: KeyValueBuckets,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  /** Makes the flag correct for every team. A failure must not cost a team its start, and the next start tries again. */
  async recordStaticFlag(template: string, flag: string): Promise<void> {
    const trimmed = trimFlag(flag);
    if (!trimmed) return;
    const owner = { ...NOBODY_IN_PARTICULAR, template, issuedAt: toTimestamp(this.clock.now()) };
    await this.buckets.flags
      .record(flagDigest(trimmed), owner)
      .catch((error: unknown) => this.logger.warnThrottled("cannot record a platform's static flag", error));
  }
}
