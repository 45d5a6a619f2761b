import { type ReactNode, useState } from 'react';
import logo from '../logo.svg';
import { Notice } from '../ui/notice';
import { pastedToken, tokenFault } from './token-text';

export function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="doorway">
      <div className="panel stack">
        <img src={logo} alt="KIMO" width={44} height={44} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

export function SignIn({ rejection, onToken }: { rejection?: string; onToken: (token: string) => void }): ReactNode {
  const [text, setText] = useState('');
  const [fault, setFault] = useState<string>();
  const complaint = fault ?? (rejection && `${rejection} Ask the organisers if you have no token that works.`);
  return (
    <Doorway title="Sign in to KIMO">
      <p className="muted">Start private copies of the challenges, for you and your team.</p>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const token = pastedToken(text);
          setFault(tokenFault(token));
          if (!tokenFault(token)) onToken(token);
        }}
      >
        <label className="field">
          Token
          <input
            type="password"
            autoFocus
            autoComplete="off"
            placeholder="Paste your token or sign-in link"
            aria-invalid={complaint !== undefined}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        </label>
        {complaint && <Notice tone="bad">{complaint}</Notice>}
        <button className="primary">Sign in</button>
      </form>
      <p className="muted small">Your token comes from the event’s scoreboard or from its organisers.</p>
    </Doorway>
  );
}
