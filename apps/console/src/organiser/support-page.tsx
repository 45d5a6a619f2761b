import { type ReactNode, useState } from 'react';
import { useInstances } from '../store/hooks';
import { EmptyState } from '../ui/notice';
import { InstanceTable } from './instances/instance-table';
import { PageHeading } from './page-heading';
import { linkTo, useRoute } from './route';
import { TeamHistory } from './team-history';

const MAX_SUGGESTIONS = 20;

function TeamDetails({ team }: { team: string }): ReactNode {
  const teamInstances = useInstances().instances.filter((instance) => instance.team === team);
  return (
    <div className="stack">
      <h2>Instances now</h2>
      <InstanceTable rows={teamInstances} empty="This team has no instance right now." />
      <h2>History</h2>
      <TeamHistory key={team} team={team} />
    </div>
  );
}

export function SupportPage(): ReactNode {
  const team = useRoute().query.get('team') ?? '';
  const [text, setText] = useState(team);
  const teams = new Set(useInstances().instances.flatMap((instance) => instance.team ?? []));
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
      {team ? (
        <TeamDetails team={team} />
      ) : (
        <EmptyState>Enter a team’s id, or follow a team’s link on any other page.</EmptyState>
      )}
    </>
  );
}
