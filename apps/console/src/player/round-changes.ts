import type { ChallengeSetView } from '@kimo/contracts';

export interface RoundChange {
  readonly round: string;
  readonly change: 'opens' | 'closes';
  readonly at: number;
}

/** Every time at which a round opens or closes, earliest first. */
export function listRoundChanges(sets: readonly ChallengeSetView[]): RoundChange[] {
  return sets
    .flatMap(({ name, startAt, endAt }): RoundChange[] => [
      { round: name, change: 'opens', at: Date.parse(startAt ?? '') },
      { round: name, change: 'closes', at: Date.parse(endAt ?? '') },
    ])
    .filter(({ at }) => !Number.isNaN(at))
    .sort((a, b) => a.at - b.at);
}
