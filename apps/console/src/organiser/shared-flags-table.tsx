import type { ReactNode } from 'react';
import type { SharedFlag, TeamView } from '@kimo/contracts';
import { formatDateTime } from '../ui/format';
import { ResourceLoader } from '../ui/notice';
import { useSharedFlags, useTeams } from './admin-resources';
import { type Column, Table } from './table';
import { TeamLink } from './team-link';

/** A record holds only ids, so the names come from the list of teams. */
function columnsWithNames(teams: readonly TeamView[]): Column<SharedFlag>[] {
  const teamNames = new Map(teams.map(({ team, teamName }) => [team, teamName]));
  const link = ({ team, player }: SharedFlag['submittedBy']): ReactNode => (
    <TeamLink team={team} player={player} teamName={teamNames.get(team)} />
  );
  const time = (at?: string | null): ReactNode => at && <span className="muted figure">{formatDateTime(at)}</span>;
  return [
    { title: 'Submitted', cell: (row) => time(row.time) },
    { title: 'Challenge', cell: ({ template }) => template },
    { title: 'Submitted by', cell: ({ submittedBy }) => link(submittedBy) },
    { title: 'Issued to', cell: ({ issuedTo }) => link(issuedTo) },
    { title: 'Issued', cell: ({ issuedAt }) => time(issuedAt) },
    { title: 'Instance', cell: ({ issuedTo }) => <code>{issuedTo.instance}</code> },
  ];
}

/** Every shared flag, or with `team`, the flags that this team submitted or was issued. */
export function SharedFlagsTable({ team }: { team?: string }): ReactNode {
  const columns = columnsWithNames(useTeams().data?.items ?? []);
  const isShown = ({ submittedBy, issuedTo }: SharedFlag): boolean =>
    team === undefined || submittedBy.team === team || issuedTo.team === team;
  return (
    <ResourceLoader resource={useSharedFlags()}>
      {({ items }) => (
        <Table
          label="Shared flags"
          columns={columns}
          rows={items.filter(isShown).sort((a, b) => b.time.localeCompare(a.time))}
          keyOf={(row) => JSON.stringify(row)}
          empty="No case so far. Only challenges with flagMode: perInstance can show one."
        />
      )}
    </ResourceLoader>
  );
}
