import type { ChallengeInstance } from '@kimo/api';
import type { FlagHolder } from './contracts';

/** Nothing for a spare, whose flag is nobody's yet. */
export function flagHolderOf({
  metadata,
  spec: { templateRef, team, player },
}: ChallengeInstance): FlagHolder | undefined {
  return team === undefined
    ? undefined
    : { template: templateRef, instance: metadata.name, team, player: player ?? null };
}
