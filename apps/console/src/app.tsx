import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { SWRConfig } from 'swr';
import { Dashboard } from './organiser/dashboard';
import { PlayerPage } from './player/player-page';
import { useSession } from './session/session';
import { SessionProvider } from './session/session-provider';
import { SignIn } from './session/sign-in';
import { onSignOutInOtherTab } from './session/sign-out-channel';
import { loadToken, removeToken, takeTokenFromUrl } from './session/token-storage';

interface SignInState {
  readonly token?: string;
  /** Why the previous token was rejected. */
  readonly rejection?: string;
}

const initialToken = takeTokenFromUrl() ?? loadToken();
// Each sign-in gets a new SWR cache, so that a user never sees the previous user's data.
const SWR_CONFIG = { provider: () => new Map() };

function Home(): ReactNode {
  return useSession().me.admin ? <Dashboard /> : <PlayerPage />;
}

export function App(): ReactNode {
  const [{ token, rejection }, setSignInState] = useState<SignInState>({ token: initialToken });
  const signOut = useCallback(
    (reason?: string) => {
      if (token) removeToken(token);
      setSignInState({ rejection: reason });
    },
    [token],
  );

  useEffect(() => onSignOutInOtherTab(() => signOut()), [signOut]);

  useEffect(() => {
    // Opening a link in a tab that already shows the page changes only the fragment.
    const signInFromUrl = (): void => {
      const linked = takeTokenFromUrl();
      if (linked) setSignInState({ token: linked });
    };
    addEventListener('hashchange', signInFromUrl);
    return () => removeEventListener('hashchange', signInFromUrl);
  }, []);

  if (!token) return <SignIn rejection={rejection} onToken={(entered) => setSignInState({ token: entered })} />;
  return (
    <SWRConfig key={token} value={SWR_CONFIG}>
      <SessionProvider token={token} signOut={signOut}>
        <Home />
      </SessionProvider>
    </SWRConfig>
  );
}
