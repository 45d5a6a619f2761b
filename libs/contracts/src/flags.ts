import type { SharedFlag } from './admin-views';

export interface FlagSubmission {
  readonly template: string;
  readonly team: string;
  readonly player?: string;
  readonly flag: string;
  readonly stop?: boolean;
}

/** Who was given a flag that was made for one owner, and when. */
export type FlagIssue = Pick<SharedFlag, 'issuedTo' | 'issuedAt'>;

export type FlagVerdict = { readonly result: 'correct' | 'incorrect' } | ({ readonly result: 'shared' } & FlagIssue);

/** `stopped` is present only when a requested stop failed. Such a failure must not cost the team its solve. */
export type FlagSubmissionResult = FlagVerdict & { readonly stopped?: false };

/** One team that was given a flag, for one template. */
export interface FlagRecipient {
  readonly template: string;
  /** Null when the flag counts for every team: that of a shared instance, or a platform's static flag. */
  readonly team: string | null;
  readonly teamName: string | null;
  readonly player: string | null;
  readonly playerName: string | null;
  /** The first instance in which the team had the flag. Null for a platform's static flag. */
  readonly instance: string | null;
  /** Null for a flag that an earlier release of KIMO recorded. */
  readonly issuedAt: string | null;
}

/** What KIMO knows about one flag. */
export interface FlagReport {
  /** Oldest first. A long list is cut short. */
  readonly issuedTo: FlagRecipient[];
  /** The length that `issuedTo` would have if it were whole. */
  readonly total: number;
  /** The templates whose Secret now holds this flag as their static flag. */
  readonly staticFlagOf: string[];
  /** The live instances that now have this flag. A long list is cut short. */
  readonly liveInstances: string[];
  readonly revokedAt: string | null;
}
