import { Injectable } from '@nestjs/common';
import { flagDigestsOf, flagOwnersOf, KeyValueBuckets } from '@kimo/bus';
import type { ChallengeInstance } from '@kimo/crd';

/** Copies the flag digests in an instance's status to the flag registry, where they outlive the instance. */
@Injectable()
export class FlagRecorder {
  /** The digests that this process has recorded, by the instance's UID. */
  private readonly recorded = new Map<string, readonly string[]>();

  constructor(private readonly buckets: KeyValueBuckets) {}

  isUpToDate(instance: ChallengeInstance): boolean {
    return this.findUnrecorded(instance).length === 0;
  }

  /** Records the flags that a started instance has got since the last call. */
  recordNew(instance: ChallengeInstance): Promise<void> {
    return this.record(instance, this.findUnrecorded(instance));
  }

  /** Records every flag again, so that its retention starts when the instance ends. */
  recordAll(instance: ChallengeInstance): Promise<void> {
    return this.record(instance, flagDigestsOf(instance));
  }

  forget({ metadata }: ChallengeInstance): void {
    this.recorded.delete(metadata.uid);
  }

  private findUnrecorded(instance: ChallengeInstance): string[] {
    // An instance has no events until it is admitted, and a spare has no startedAt.
    if (!instance.status?.startedAt || !instance.status.sequence) return [];
    const recorded = this.recorded.get(instance.metadata.uid);
    return flagDigestsOf(instance).filter((digest) => !recorded?.includes(digest));
  }

  private async record(instance: ChallengeInstance, digests: readonly string[]): Promise<void> {
    if (digests.length === 0) return;
    const owners = [...flagOwnersOf(instance)].filter(([digest]) => digests.includes(digest));
    await Promise.all(owners.map(([digest, owner]) => this.buckets.flags.record(digest, owner)));
    this.recorded.set(instance.metadata.uid, flagDigestsOf(instance));
  }
}
