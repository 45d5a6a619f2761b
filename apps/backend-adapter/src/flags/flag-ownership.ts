import type { FlagOwnerRecord } from '@kimo/bus';
import type { FlagIssue, FlagSubmission } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import { instanceModeOf, isSameOwner } from '@kimo/domain';

type Submitter = Pick<FlagSubmission, 'team' | 'player'>;

/** Whether the submitter is the owner of an instance or a flag. A submission without a player is the whole team's. */
export function isOwnedBySubmitter(
  template: ChallengeTemplate | undefined,
  owner: { team?: string | null; player?: string | null },
  { team, player }: Submitter,
): boolean {
  if (owner.team !== team) return false;
  return (
    !template || player === undefined || isSameOwner(instanceModeOf(template.spec), owner.player ?? undefined, player)
  );
}

/** A flag that was given to a whole team stays the whole team's, even if the template has become perPlayer. */
export function countsForSubmitter(
  template: ChallengeTemplate | undefined,
  owner: FlagOwnerRecord,
  submitter: Submitter,
): boolean {
  if (owner.team === null) return true;
  return owner.uniqueTo === 'player' ? isOwnedBySubmitter(template, owner, submitter) : owner.team === submitter.team;
}

/** The one owner that a flag points to. A static flag, or a flag that several teams were given, points to nobody. */
export function findSoleOwner(owners: readonly FlagOwnerRecord[]): FlagIssue | undefined {
  const [{ instance = null, team = null, player = null, issuedAt } = {}] = owners;
  const isUnique = owners.every((owner) => owner.uniqueTo && owner.team === team);
  return isUnique && instance !== null && team !== null
    ? { issuedTo: { instance, team, player }, issuedAt }
    : undefined;
}
