import type { InstanceView } from '@kimo/contracts';
import { isLive } from '../../instance/phases';

export interface InstanceFilter {
  readonly search: string;
  readonly challenge: string;
  /** A phase, `asleep`, `outdated`, or empty for all. */
  readonly state: string;
}

export const needsReset = (instance: InstanceView): boolean => instance.outdated && isLive(instance);

function isInState(instance: InstanceView, state: string): boolean {
  if (state === 'asleep') return instance.asleep;
  return state === 'outdated' ? needsReset(instance) : instance.phase === state;
}

/** The instances that match the filter and every word of its search, newest first. */
export function filterInstances(
  instances: readonly InstanceView[],
  { search, challenge, state }: InstanceFilter,
): InstanceView[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (instance: InstanceView): boolean => {
    const { name, template, team, teamName, player, playerName, reason, endpoints } = instance;
    const addresses = endpoints.flatMap(({ url, connect }) => [url, connect]);
    const text = [name, template, team, teamName, player, playerName, reason, ...addresses].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return instances
    .filter((instance) => !challenge || instance.template === challenge)
    .filter((instance) => !state || isInState(instance, state))
    .filter((instance) => words.length === 0 || hasWords(instance))
    .sort((a, b) => ((a.createdAt === b.createdAt ? a.name < b.name : a.createdAt > b.createdAt) ? -1 : 1));
}
