import { type ReactNode, useState } from 'react';
import type { InstanceEvent } from '@kimo/backend';
import type { List } from '../api/client';
import { useResource } from '../api/use-resource';
import { Reason } from '../instance/status';
import { useLive } from '../live/use-live';
import { moment } from '../ui/format';
import { Empty, Loaded } from '../ui/notice';
import { REFRESH_MS } from './admin-resources';
import { EventBadge } from './event-badge';
import { InstanceTable } from './instances/instance-table';
import { PageHeading } from './page-heading';
import { linkTo, useRoute } from './route';
import { type Column, Table } from './table';

const MAX_SUGGESTIONS = 20;

const COLUMNS: Column<InstanceEvent>[] = [
  { title: 'Time', cell: ({ time }) => <span className="muted figure">{moment(time)}</span> },
  { title: 'Event', cell: (event) => <EventBadge event={event} /> },
  { title: 'Challenge', cell: ({ data }) => data.template },
  { title: 'Instance', cell: ({ subject }) => <code>{subject}</code> },
  { title: 'Started by', cell: ({ data }) => data.player },
  { title: 'Why', cell: ({ data }) => <Reason instance={data} /> },
];

function Team({ team }: { team: string }): ReactNode {
  const history = useResource<List<InstanceEvent>>(`/admin/history?team=${encodeURIComponent(team)}`, REFRESH_MS);
  const own = useLive().instances.filter((instance) => instance.team === team);
  return (
    <div className="stack">
      <h2>Instances now</h2>
      <InstanceTable rows={own} empty="This team has no instance right now." />
      <h2>History</h2>
      <Loaded from={history}>
        {({ items }) => (
          <Table
            label="History"
            columns={COLUMNS}
            rows={items.toReversed()}
            keyOf={({ id }) => id}
            empty="No event is kept for this team. Its id must match exactly, capitals included."
          />
        )}
      </Loaded>
    </div>
  );
}

export function SupportPage(): ReactNode {
  const team = useRoute().query.get('team') ?? '';
  const [text, setText] = useState(team);
  const teams = new Set(useLive().instances.flatMap((instance) => instance.team ?? []));
  const suggestions = [...teams].filter((id) => id.toLowerCase().includes(text.toLowerCase()));
  return (
    <>
      <PageHeading title="Support" note="What happened to a team’s instances. Open one to read its logs.">
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            location.hash = linkTo('support', { team: text });
          }}
        >
          <input
            aria-label="Team"
            placeholder="Team id"
            list="teams"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <datalist id="teams">
            {suggestions.slice(0, MAX_SUGGESTIONS).map((id) => (
              <option key={id} value={id} />
            ))}
          </datalist>
          <button className="primary">Look up</button>
        </form>
      </PageHeading>
      {team ? <Team team={team} /> : <Empty>Enter a team’s id, or follow a team’s link on any other page.</Empty>}
    </>
  );
}
