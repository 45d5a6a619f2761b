import type { ReactNode } from 'react';
import type { InstanceView } from '@kimo/contracts';
import { Countdown, OutdatedBadge, PhaseBadge } from '../../instance/status';
import { formatDateTime } from '../../ui/format';
import { type Column, Table } from '../table';
import { TeamLink } from '../team-link';
import { ManageButton } from './manage-dialog';

const COLUMNS: Column<InstanceView>[] = [
  { title: 'Instance', cell: ({ name }) => <ManageButton name={name} /> },
  { title: 'Challenge', cell: ({ template }) => template },
  { title: 'Team', cell: (instance) => <TeamLink {...instance} /> },
  {
    title: 'State',
    cell: (instance) => (
      <span className="row">
        <PhaseBadge instance={instance} />
        <OutdatedBadge instance={instance} />
        {instance.reason && <span className="muted small">{instance.reason}</span>}
      </span>
    ),
  },
  { title: 'Requested', cell: ({ createdAt }) => <span className="muted figure">{formatDateTime(createdAt)}</span> },
  { title: 'Time left', cell: (instance) => <Countdown instance={instance} /> },
];

export function InstanceTable({ rows, empty }: { rows: readonly InstanceView[]; empty: string }): ReactNode {
  return <Table label="Instances" columns={COLUMNS} rows={rows} keyOf={({ name }) => name} empty={empty} />;
}
