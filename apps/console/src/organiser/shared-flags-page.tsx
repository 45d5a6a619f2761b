import type { ReactNode } from 'react';
import type { InstanceView, SharedFlag } from '@kimo/contracts';
import { useInstances } from '../store/hooks';
import { formatDateTime } from '../ui/format';
import { ResourceLoader } from '../ui/notice';
import { useSharedFlags } from './admin-resources';
import { PageHeading } from './page-heading';
import { type Column, Table } from './table';
import { TeamLink } from './team-link';

/** A record holds only ids, so the names come from the team's present instances. */
function columnsWithNames(instances: readonly InstanceView[]): Column<SharedFlag>[] {
  const named = instances.filter(({ teamName, playerName }) => teamName ?? playerName);
  const teamNames = new Map(named.map(({ team, teamName }) => [team, teamName]));
  const playerNames = new Map(named.map(({ player, playerName }) => [player, playerName]));
  const link = ({ team, player }: SharedFlag['submittedBy']): ReactNode => (
    <TeamLink team={team} player={player} teamName={teamNames.get(team)} playerName={playerNames.get(player)} />
  );
  return [
    { title: 'Time', cell: ({ time }) => <span className="muted figure">{formatDateTime(time)}</span> },
    { title: 'Challenge', cell: ({ template }) => template },
    { title: 'Submitted by', cell: ({ submittedBy }) => link(submittedBy) },
    { title: 'Issued to', cell: ({ issuedTo }) => link(issuedTo) },
    { title: 'Instance', cell: ({ issuedTo }) => <code>{issuedTo.instance}</code> },
  ];
}

export function SharedFlagsPage(): ReactNode {
  const columns = columnsWithNames(useInstances().instances);
  return (
    <>
      <PageHeading title="Shared flags" note="Flags of one instance that somebody other than its owner submitted." />
      <div className="stack">
        <ResourceLoader resource={useSharedFlags()}>
          {({ items }) => (
            <Table
              label="Shared flags"
              columns={columns}
              rows={items.toSorted((a, b) => b.time.localeCompare(a.time))}
              keyOf={(row) => JSON.stringify(row)}
              empty="No case so far. Only challenges with flagMode: perInstance can show one."
            />
          )}
        </ResourceLoader>
      </div>
    </>
  );
}
