import { type ReactNode, useState } from 'react';
import type { HistoryPage, InstanceEvent } from '@kimo/contracts';
import { useResource } from '../api/use-resource';
import { Dialog } from '../ui/dialog';
import { formatDateTime } from '../ui/format';
import { ResourceLoader } from '../ui/notice';
import { REFRESH_MS } from './admin-resources';
import { EventBadge } from './event-badge';
import { InstanceConnections } from './instances/instance-connections';
import { InstanceLogs } from './instances/instance-logs';
import { StatusReason } from './status-reason';
import { type Column, Table } from './table';
import { NameAndId } from './team-link';

function StartedBy({ preview, player, playerName }: InstanceEvent['data']): ReactNode {
  if (preview) return <span className="badge plain">Preview</span>;
  return player && <NameAndId id={player} name={playerName} />;
}

const COLUMNS: Column<InstanceEvent>[] = [
  { title: 'Time', cell: ({ time }) => <span className="muted figure">{formatDateTime(time)}</span> },
  { title: 'Event', cell: (event) => <EventBadge event={event} /> },
  { title: 'Challenge', cell: ({ data }) => data.template },
  { title: 'Instance', cell: ({ subject }) => <code>{subject}</code> },
  { title: 'Started by', cell: ({ data }) => <StartedBy {...data} /> },
  { title: 'Why', cell: ({ data }) => <StatusReason instance={data} /> },
];

export function TeamHistory({ team }: { team: string }): ReactNode {
  // The `before` of each page that was opened after the newest.
  const [cursors, setCursors] = useState<readonly string[]>([]);
  const [shownInstance, setShownInstance] = useState<string>();
  const before = cursors.at(-1);
  const query = new URLSearchParams({ team, ...(before && { before }) });
  const history = useResource<HistoryPage>(`/admin/history?${query}`, before ? 0 : REFRESH_MS);
  const detailsColumn: Column<InstanceEvent> = {
    title: 'Logs and connections',
    cell: ({ subject }) => (
      <button className="link" aria-haspopup="dialog" onClick={() => setShownInstance(subject)}>
        Show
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
            columns={[...COLUMNS, detailsColumn]}
            rows={items.toReversed()}
            keyOf={({ id }) => id}
            empty="No event is kept for this team. Give its whole id or name."
          />
          <div className="row end">
            {before && <button onClick={() => setCursors(cursors.slice(0, -1))}>Newer events</button>}
            {next && <button onClick={() => setCursors([...cursors, next])}>Older events</button>}
          </div>
          {shownInstance && (
            <Dialog title={shownInstance} wide onClose={() => setShownInstance(undefined)}>
              {() => (
                <>
                  <InstanceLogs name={shownInstance} />
                  <InstanceConnections name={shownInstance} />
                </>
              )}
            </Dialog>
          )}
        </>
      )}
    </ResourceLoader>
  );
}
