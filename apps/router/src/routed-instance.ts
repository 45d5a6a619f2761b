import type { ChallengeInstance, Endpoint, InstanceSpec, KubeObject, RoutingStatus } from '@kimo/crd';
import { isCheckInstance, isLiveInstance, isPoolSpare, isShared } from '@kimo/domain';

/** What the router keeps of a ChallengeInstance. */
export interface RoutedInstance extends KubeObject {
  readonly spec: Pick<InstanceSpec, 'templateRef' | 'team' | 'resetCount'>;
  /** Who may connect: `unclaimed` is a spare, and `closed` an instance that has ended or belongs to a check. */
  readonly access: 'owner' | 'shared' | 'unclaimed' | 'closed';
  readonly status: {
    readonly endpoints: readonly Pick<Endpoint, 'name' | 'protocol' | 'host' | 'ticket'>[];
    readonly routing?: RoutingStatus;
    readonly asleep?: boolean;
    readonly isUnhealthy: boolean;
  };
}

function accessTo(instance: ChallengeInstance): RoutedInstance['access'] {
  if (!isLiveInstance(instance) || isCheckInstance(instance)) return 'closed';
  if (isPoolSpare(instance)) return 'unclaimed';
  return isShared(instance) ? 'shared' : 'owner';
}

export function toRoutedInstance(instance: ChallengeInstance): RoutedInstance {
  const { name, uid, resourceVersion, creationTimestamp } = instance.metadata;
  const { templateRef, team, resetCount } = instance.spec;
  const { endpoints = [], routing, asleep, workload } = instance.status ?? {};
  return {
    metadata: { name, uid, resourceVersion, creationTimestamp },
    spec: { templateRef, team, resetCount },
    access: accessTo(instance),
    status: {
      endpoints: endpoints.map(({ name, protocol, host, ticket }) => ({ name, protocol, host, ticket })),
      routing,
      asleep,
      isUnhealthy: workload?.state === 'Unhealthy',
    },
  };
}

export function isReachable({ access }: RoutedInstance): boolean {
  return access === 'owner' || access === 'shared';
}
