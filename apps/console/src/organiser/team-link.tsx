import type { ReactNode } from 'react';
import { linkTo } from '../layout/route';

interface Owner {
  readonly team: string | null;
  readonly player: string | null;
  readonly teamName?: string | null;
  readonly playerName?: string | null;
  readonly preview?: boolean;
}

/** Players choose their names, and two may choose the same, so the id is always shown too. */
export function NameAndId({ id, name }: { id: string; name?: string | null }): ReactNode {
  if (!name || name === id) return <bdi>{id}</bdi>;
  return (
    <>
      <bdi>{name}</bdi> (<bdi>{id}</bdi>)
    </>
  );
}

export function TeamLink({ team, player, teamName, playerName, preview }: Owner): ReactNode {
  if (preview) return <span className="badge plain">Preview</span>;
  if (team === null) return <span className="muted">all teams</span>;
  return (
    <>
      <a href={linkTo('support', { team })}>
        <NameAndId id={team} name={teamName} />
      </a>
      {player && (
        <span className="muted">
          {' '}
          <NameAndId id={player} name={playerName} />
        </span>
      )}
    </>
  );
}
