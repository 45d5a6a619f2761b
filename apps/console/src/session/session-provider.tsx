import { type ReactNode, useEffect, useMemo, useState } from 'react';
import useSWR from 'swr';
import { GatewayClient } from '../api/gateway-client';
import type { Problem } from '../api/problem';
import { InstanceStore } from '../store/instance-store';
import { rememberLiveInstances } from '../store/remembered-instances';
import { syncInstances } from '../store/sync-instances';
import { Notice } from '../ui/notice';
import { type CurrentUser, SessionContext } from './session';
import { SignInLayout } from './sign-in';
import { signOutOtherTabs } from './sign-out-channel';
import { validateToken } from './token-parsing';
import { invalidateAllTokens, saveToken } from './token-storage';

interface Props {
  readonly token: string;
  readonly signOut: (reason?: string) => void;
  readonly children: ReactNode;
}

const RETRY_MS = 3_000;

/** Loads the token's user, then keeps their instances in sync. During an outage it retries and signs nobody out. */
export function SessionProvider({ token, signOut, children }: Props): ReactNode {
  const client = useMemo(() => new GatewayClient(token, signOut), [token, signOut]);
  const [store] = useState(() => new InstanceStore());
  const tokenError = validateToken(token);
  const { data: me, error } = useSWR<CurrentUser, Problem>(
    tokenError ? null : '/me',
    () => client.request<CurrentUser>('GET', '/me'),
    {
      revalidateOnFocus: false,
      onErrorRetry: (_problem, _key, _config, retry, options) => void setTimeout(() => void retry(options), RETRY_MS),
    },
  );

  const rejection = tokenError ?? (error?.code === 'forbidden' ? error.message : undefined);
  useEffect(() => {
    if (rejection) signOut(rejection);
  }, [rejection, signOut]);

  // The user is read again now and then, for the quota. That must not reopen the event stream.
  const isAdmin = me?.admin;
  const owner = me && JSON.stringify([me.team, me.player]);
  useEffect(() => {
    if (isAdmin === undefined || !owner) return undefined;
    saveToken(token, isAdmin);
    const abortController = new AbortController();
    if (!isAdmin) rememberLiveInstances(store, owner, abortController.signal);
    void syncInstances(client, store, abortController.signal);
    return () => abortController.abort();
  }, [isAdmin, owner, token, client, store]);

  const session = useMemo(() => {
    const signOutEverywhere = (): void => {
      invalidateAllTokens();
      signOutOtherTabs();
      signOut();
    };
    return me && { me, client, store, signOut: signOutEverywhere };
  }, [me, client, store, signOut]);
  if (session) return <SessionContext value={session}>{children}</SessionContext>;
  return (
    <SignInLayout title="Signing in…">
      {error && (
        <>
          <Notice tone="warn">{error.message} This page keeps trying.</Notice>
          <button onClick={() => signOut()}>Use another token</button>
        </>
      )}
    </SignInLayout>
  );
}
