import type { FlagRecipient } from '@kimo/contracts';
import type { ChallengeInstance, IssuedFlag } from '@kimo/crd';
import { isAdmissionRefused, isSpare } from '@kimo/domain';

/** A team that was given a flag, or every team. */
export type FlagOwnerRecord = FlagRecipient & Pick<IssuedFlag, 'uniqueTo'>;

/** The digests of the flags that an instance has had. A status from an earlier release has only `flagDigest`. */
export function flagDigestsOf({ status }: ChallengeInstance): string[] {
  return status?.issuedFlags?.map(({ digest }) => digest) ?? (status?.flagDigest ? [status.flagDigest] : []);
}

/** The owner of each flag that an instance has had, by digest. It is empty unless a player can reach the instance. */
export function flagOwnersOf(instance: ChallengeInstance): Map<string, FlagOwnerRecord> {
  const { metadata, spec, status } = instance;
  const isOwnerlessPreview = spec.preview && spec.team === undefined;
  if (isSpare(instance) || isAdmissionRefused(instance) || isOwnerlessPreview) return new Map();
  const ownerOf = (flag: IssuedFlag | undefined): FlagOwnerRecord => ({
    template: spec.templateRef,
    team: spec.forAllTeams ? null : (spec.team ?? null),
    teamName: spec.teamName ?? null,
    player: spec.player ?? null,
    playerName: spec.playerName ?? null,
    instance: metadata.name,
    // A spare has its flag before it has an owner.
    issuedAt: flag ? laterOf(flag.issuedAt, spec.claimedAt) : null,
    uniqueTo: flag ? flag.uniqueTo : 'player',
  });
  return new Map(flagDigestsOf(instance).map((digest, at) => [digest, ownerOf(status?.issuedFlags?.[at])]));
}

function laterOf(time: string, other: string = time): string {
  return Date.parse(other) > Date.parse(time) ? other : time;
}
