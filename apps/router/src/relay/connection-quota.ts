import type { RoutedInstance } from '../routed-instance';
import type { RouterConfig } from '../router.config';

// The last fifth of a replica's connections is kept for instances that have only a few.
const UNRESERVED_SHARE = 0.8;
const FEW_CONNECTIONS = 16;

/** Whether an instance may have one more connection. A shared instance serves every team, and so may have more. */
export function hasRoom(
  { access }: Pick<RoutedInstance, 'access'>,
  open: { readonly ofInstance: number; readonly total: number },
  { maxConnections, maxConnectionsPerInstance }: Pick<RouterConfig, 'maxConnections' | 'maxConnectionsPerInstance'>,
): boolean {
  if (access !== 'shared' && open.ofInstance >= maxConnectionsPerInstance) return false;
  return open.total < maxConnections * (open.ofInstance < FEW_CONNECTIONS ? 1 : UNRESERVED_SHARE);
}
