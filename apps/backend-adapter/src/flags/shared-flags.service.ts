import { Injectable } from '@nestjs/common';
import { KeyValueBuckets, MAX_LISTED } from '@kimo/bus';
import type { FlagIssue, FlagSubmission, SharedFlag } from '@kimo/contracts';
import { digestOf } from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { Clock, Logger } from '@kimo/service';

/** Keeps the record of submissions of a flag that was issued to another owner. */
@Injectable()
export class SharedFlagsService {
  constructor(
    private readonly buckets: KeyValueBuckets,
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {}

  /** Stores one record for each submitter and flag, however often the flag is submitted. */
  async record(
    { template, team, player }: FlagSubmission,
    { issuedTo, issuedAt }: FlagIssue,
    requestId: string,
  ): Promise<void> {
    const shared = { template, submittedBy: { team, player: player ?? null }, issuedTo };
    const time = toTimestamp(this.clock.now());
    const isNew = await this.buckets.sharedFlags.swap(digestOf(40, shared), { ...shared, issuedAt, time }, 0);
    if (isNew) this.logger.warn("a team submitted another's flag", { ...shared, requestId });
  }

  listNewest(): Promise<SharedFlag[]> {
    return this.buckets.sharedFlags.newest(MAX_LISTED);
  }
}
