import type { InstanceView } from '@kimo/contracts';
import { useResource } from '../api/use-resource';
import { type CurrentUser, useSession } from '../session/session';
import { useInstances } from '../store/hooks';
import { instancesInQuota } from './instance-selectors';

interface Quota {
  readonly used: number;
  readonly max: number;
  /** The instances in the quota that this player can see and stop. */
  readonly visibleInstances: readonly InstanceView[];
}

/** The event stream does not report teammates' own instances, so their count is read again every `refreshMs`. */
export function useQuota(refreshMs: number): Quota {
  const { me } = useSession();
  const { hiddenInstances, maxInstances } = useResource<CurrentUser>('/me', refreshMs).data ?? me;
  const visibleInstances = instancesInQuota(useInstances().instances);
  return { used: visibleInstances.length + hiddenInstances, max: maxInstances, visibleInstances };
}
