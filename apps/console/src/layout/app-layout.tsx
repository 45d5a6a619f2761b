import type { ReactNode } from 'react';
import logo from '../logo.svg';
import { useSession } from '../session/session';
import { useInstances } from '../store/hooks';
import { Icon } from '../ui/icon';
import { Notice } from '../ui/notice';
import { ThemeSwitch } from './theme-switch';

const CONNECTION_LABELS = { connecting: 'Connecting', live: 'Live', lost: 'Offline' } as const;

interface Props {
  readonly nav?: ReactNode;
  /** Alerts stay in view while the page scrolls. */
  readonly alerts?: ReactNode;
  readonly children: ReactNode;
}

export function AppLayout({ nav, alerts, children }: Props): ReactNode {
  const { me, signOut } = useSession();
  const { connection } = useInstances();
  const playsAlone = me.team.startsWith('user:');
  const playerTitle = me.playerName ?? me.player;
  const teamTitle = me.teamName ?? (playsAlone ? playerTitle : me.team);
  return (
    <>
      <header className="top">
        <div className="bar">
          <span className="brand">
            <img src={logo} alt="" width={26} height={26} />
            KIMO
          </span>
          <span className={`connection ${connection}`}>{CONNECTION_LABELS[connection]}</span>
          <span className="who">
            <bdi>{me.admin ? 'Organiser' : teamTitle}</bdi>
            {!me.admin && !playsAlone && playerTitle && <bdi className="muted"> · {playerTitle}</bdi>}
          </span>
          <ThemeSwitch />
          <button className="quiet" aria-label="Sign out" title="Sign out" onClick={signOut}>
            <Icon name="signOut" />
          </button>
        </div>
        {nav}
      </header>
      <main className="page" tabIndex={-1}>
        <div className="alerts">
          {connection === 'lost' && (
            <Notice tone="warn">
              The connection is lost, so this page may be out of date. It reconnects by itself.
            </Notice>
          )}
          {alerts}
        </div>
        {children}
      </main>
    </>
  );
}
