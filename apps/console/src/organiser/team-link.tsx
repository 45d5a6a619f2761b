import type { ReactNode } from 'react';
import { linkTo } from './route';

export function TeamLink({ team, player }: { team: string | null; player: string | null }): ReactNode {
  if (team === null) return <span className="muted">all teams</span>;
  return (
    <>
      <a href={linkTo('support', { team })}>
        <bdi>{team}</bdi>
      </a>
      {player && <bdi className="muted"> {player}</bdi>}
    </>
  );
}
