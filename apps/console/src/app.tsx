import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { SWRConfig } from 'swr';
import { Dashboard } from './organiser/dashboard';
import { PlayerPage } from './player/player-page';
import { SessionProvider, useSession } from './session/session';
import { SignIn } from './session/sign-in';
import { forgetToken, storedToken, takeLinkToken } from './session/token-storage';

interface Attempt {
  readonly token?: string;
  /** Why the last token was given up. */
  readonly rejection?: string;
}

const firstToken = takeLinkToken() ?? storedToken();
// A cache for each sign-in, so that nobody sees what the one before them loaded.
const OWN_CACHE = { provider: () => new Map() };

function Home(): ReactNode {
  return useSession().me.admin ? <Dashboard /> : <PlayerPage />;
}

export function App(): ReactNode {
  const [{ token, rejection }, setAttempt] = useState<Attempt>({ token: firstToken });
  const signOut = useCallback(
    (reason?: string) => {
      if (token) forgetToken(token);
      setAttempt({ rejection: reason });
    },
    [token],
  );

  useEffect(() => {
    // Opening a link in a tab that already shows the page changes only the fragment.
    const followLink = (): void => {
      const linked = takeLinkToken();
      if (linked) setAttempt({ token: linked });
    };
    addEventListener('hashchange', followLink);
    return () => removeEventListener('hashchange', followLink);
  }, []);

  if (!token) return <SignIn rejection={rejection} onToken={(given) => setAttempt({ token: given })} />;
  return (
    <SWRConfig key={token} value={OWN_CACHE}>
      <SessionProvider token={token} signOut={signOut}>
        <Home />
      </SessionProvider>
    </SWRConfig>
  );
}
