import { SET_KIND, type SetSpec } from '@kimo/crd';
import { isRound } from '@kimo/domain';
import type { Manifest } from './manifests';

export function challengesOfSet(set: Manifest | undefined): string[] {
  return (set?.spec as SetSpec | undefined)?.challenges ?? [];
}

export function endedSetManifest(name: string, challenges: ReadonlySet<string>): Manifest {
  const spec: SetSpec = { challenges: [...challenges].sort(), schedule: { endAt: '2000-01-01T00:00:00Z' } };
  return { apiVersion: SET_KIND.apiVersion, kind: SET_KIND.kind, metadata: { name }, spec };
}

/** Any active set opens its templates, so a round must not list a hidden challenge. */
export function withoutHiddenChallenges(set: Manifest, hidden: ReadonlySet<string>): Manifest {
  return { ...set, spec: { ...set.spec, challenges: challengesOfSet(set).filter((name) => !hidden.has(name)) } };
}

/** The rounds that will exist once `desired` is applied over `stored`. */
export function roundsAfterApply(stored: readonly Manifest[], desired: readonly Manifest[]): Manifest[] {
  const byName = new Map([...stored, ...desired].map((set) => [set.metadata.name, set]));
  return [...byName.values()].filter(isRound);
}

export function roundNamesWithChallenge(challenge: string, rounds: readonly Manifest[]): string[] {
  return rounds.filter((set) => challengesOfSet(set).includes(challenge)).map(({ metadata }) => metadata.name);
}
