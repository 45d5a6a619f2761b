import { createContext, use } from 'react';
import type { GatewayClient } from '../api/gateway-client';
import type { InstanceStore } from '../store/instance-store';

export interface CurrentUser {
  readonly player: string | null;
  readonly playerName?: string | null;
  readonly team: string;
  readonly teamName?: string | null;
  readonly admin: boolean;
  readonly maxInstances: number;
  /** Instances that count toward the quota although this user cannot see them, such as a teammate's own. */
  readonly hiddenInstances: number;
}

export interface Session {
  readonly me: CurrentUser;
  readonly client: GatewayClient;
  readonly store: InstanceStore;
  readonly signOut: () => void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession needs a SessionProvider.');
  return session;
}
