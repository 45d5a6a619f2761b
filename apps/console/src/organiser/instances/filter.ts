import { type InstanceView, selectTeam, type TeamView } from '@kimo/contracts';
import { needsReset } from '../../instance/phases';

export interface InstanceFilter {
  readonly search: string;
  /** A team's whole id or name, or empty for all. */
  readonly team: string;
  readonly challenge: string;
  /** A phase, `asleep`, `outdated`, `preview`, or empty for all. */
  readonly state: string;
}

function isInState(instance: InstanceView, state: string): boolean {
  if (state === 'asleep' || state === 'preview') return instance[state];
  return state === 'outdated' ? needsReset(instance) : instance.phase === state;
}

/** The instances that match the filter and every word of its search, newest first. */
export function filterInstances(
  instances: readonly InstanceView[],
  filter: InstanceFilter,
  knownTeams: readonly TeamView[],
): InstanceView[] {
  const { search, challenge, state } = filter;
  // The id of a team that has no instance now must not match another team's name.
  const teamIds = new Set(selectTeam([...knownTeams, ...instances], filter.team).map(({ team }) => team));
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (instance: InstanceView): boolean => {
    const { name, template, team, teamName, player, playerName, reason, endpoints } = instance;
    const addresses = endpoints.flatMap(({ url, connect }) => [url, connect]);
    const text = [name, template, team, teamName, player, playerName, reason, ...addresses].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return instances
    .filter((instance) => !filter.team.trim() || teamIds.has(instance.team))
    .filter((instance) => !challenge || instance.template === challenge)
    .filter((instance) => !state || isInState(instance, state))
    .filter((instance) => words.length === 0 || hasWords(instance))
    .sort((a, b) => ((a.createdAt === b.createdAt ? a.name < b.name : a.createdAt > b.createdAt) ? -1 : 1));
}
