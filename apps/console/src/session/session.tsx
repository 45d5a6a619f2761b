import { createContext, type ReactNode, use, useEffect, useMemo, useState } from 'react';
import useSWR from 'swr';
import { Client } from '../api/client';
import type { Problem } from '../api/problem';
import { feed } from '../live/feed';
import { InstanceStore } from '../live/instance-store';
import { Notice } from '../ui/notice';
import { Doorway } from './sign-in';
import { keepToken } from './token-storage';
import { tokenFault } from './token-text';

export interface Me {
  readonly player: string | null;
  readonly team: string;
  readonly admin: boolean;
  readonly maxInstances: number;
}

export interface Session {
  readonly me: Me;
  readonly client: Client;
  readonly store: InstanceStore;
  readonly signOut: () => void;
}

interface Props {
  readonly token: string;
  readonly signOut: (reason?: string) => void;
  readonly children: ReactNode;
}

const SessionContext = createContext<Session | undefined>(undefined);
const RETRY_MS = 3_000;

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession needs a SessionProvider.');
  return session;
}

/** Learns who the token stands for, then follows their instances. An outage is waited out, and signs nobody out. */
export function SessionProvider({ token, signOut, children }: Props): ReactNode {
  const client = useMemo(() => new Client(token, signOut), [token, signOut]);
  const [store] = useState(() => new InstanceStore());
  const fault = tokenFault(token);
  const { data: me, error } = useSWR<Me, Problem>(fault ? null : '/me', () => client.send<Me>('GET', '/me'), {
    revalidateOnFocus: false,
    onErrorRetry: (_problem, _key, _config, retry, options) => void setTimeout(() => void retry(options), RETRY_MS),
  });

  const rejection = fault ?? (error?.code === 'forbidden' ? error.message : undefined);
  useEffect(() => {
    if (rejection) signOut(rejection);
  }, [rejection, signOut]);

  useEffect(() => {
    if (!me) return undefined;
    keepToken(token, me.admin);
    const ending = new AbortController();
    void feed(client, store, ending.signal);
    return () => ending.abort();
  }, [me, token, client, store]);

  const session = useMemo(() => me && { me, client, store, signOut: () => signOut() }, [me, client, store, signOut]);
  if (session) return <SessionContext value={session}>{children}</SessionContext>;
  return (
    <Doorway title="Signing in…">
      {error && (
        <>
          <Notice tone="warn">{error.message} This page keeps trying.</Notice>
          <button onClick={() => signOut()}>Use another token</button>
        </>
      )}
    </Doorway>
  );
}
