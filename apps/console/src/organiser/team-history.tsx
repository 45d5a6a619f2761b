import { type ReactNode, useState } from 'react';
import type { HistoryPage, InstanceEvent } from '@kimo/contracts';
import { useResource } from '../api/use-resource';
import { StatusReason } from '../instance/status';
import { Dialog } from '../ui/dialog';
import { formatDateTime } from '../ui/format';
import { ResourceLoader } from '../ui/notice';
import { REFRESH_MS } from './admin-resources';
import { EventBadge } from './event-badge';
import { InstanceLogs } from './instances/instance-logs';
import { type Column, Table } from './table';

const COLUMNS: Column<InstanceEvent>[] = [
  { title: 'Time', cell: ({ time }) => <span className="muted figure">{formatDateTime(time)}</span> },
  { title: 'Event', cell: (event) => <EventBadge event={event} /> },
  { title: 'Challenge', cell: ({ data }) => data.template },
  { title: 'Instance', cell: ({ subject }) => <code>{subject}</code> },
  { title: 'Started by', cell: ({ data }) => data.player },
  { title: 'Why', cell: ({ data }) => <StatusReason instance={data} /> },
];

export function TeamHistory({ team }: { team: string }): ReactNode {
  // The `before` of each page that was opened after the newest.
  const [cursors, setCursors] = useState<readonly string[]>([]);
  const [logsOf, setLogsOf] = useState<string>();
  const before = cursors.at(-1);
  const query = new URLSearchParams({ team, ...(before && { before }) });
  const history = useResource<HistoryPage>(`/admin/history?${query}`, before ? 0 : REFRESH_MS);
  const logsColumn: Column<InstanceEvent> = {
    title: 'Logs',
    cell: ({ subject }) => (
      <button className="link" aria-haspopup="dialog" onClick={() => setLogsOf(subject)}>
        Show logs
      </button>
    ),
  };
  return (
    <ResourceLoader resource={history}>
      {({ items, next }) => (
        <>
          <Table
            key={before}
            label="History"
            columns={[...COLUMNS, logsColumn]}
            rows={items.toReversed()}
            keyOf={({ id }) => id}
            empty="No event is kept for this team. Its id must match exactly, capitals included."
          />
          <div className="row end">
            {before && <button onClick={() => setCursors(cursors.slice(0, -1))}>Newer events</button>}
            {next && <button onClick={() => setCursors([...cursors, next])}>Older events</button>}
          </div>
          {logsOf && (
            <Dialog title={logsOf} wide onClose={() => setLogsOf(undefined)}>
              {() => <InstanceLogs name={logsOf} />}
            </Dialog>
          )}
        </>
      )}
    </ResourceLoader>
  );
}
