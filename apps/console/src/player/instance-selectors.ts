import type { InstanceView } from '@kimo/contracts';
import { isExpiredOrStopped, isLive } from '../instance/phases';

/** Gives the name that players know an instance's challenge by. */
export type TitleOf = (instance: Pick<InstanceView, 'template'>) => string;

/** The instance that a challenge's card shows: the live instance, or else the last failed instance. */
export function findCardInstance(template: string, instances: readonly InstanceView[]): InstanceView | undefined {
  const candidates = instances.filter((instance) => instance.template === template && !isExpiredOrStopped(instance));
  return candidates.find(isLive) ?? candidates.at(-1);
}

/** The live instances that count toward the team's quota. A shared instance has no team and does not count. */
export function instancesInQuota(instances: readonly InstanceView[]): InstanceView[] {
  return instances.filter((instance) => instance.team !== null && isLive(instance));
}
