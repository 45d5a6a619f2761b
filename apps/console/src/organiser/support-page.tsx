import { type ReactNode, useState } from 'react';
import { selectTeam, type TeamView } from '@kimo/contracts';
import { useInstances } from '../store/hooks';
import { EmptyState } from '../ui/notice';
import { useTeams } from './admin-resources';
import { InstanceTable } from './instances/instance-table';
import { PageHeading } from './page-heading';
import { linkTo, useRoute } from '../layout/route';
import { SharedFlagsTable } from './shared-flags-table';
import { TeamHistory } from './team-history';
import { NameAndId, TeamLink } from './team-link';

const MAX_SUGGESTIONS = 20;

function suggestTeams(teams: readonly TeamView[], text: string): TeamView[] {
  const wanted = text.trim().toLowerCase();
  return teams
    .filter(({ team, teamName }) => [team, teamName].some((each) => each?.toLowerCase().includes(wanted)))
    .slice(0, MAX_SUGGESTIONS);
}

function TeamDetails({ team: { team, teamName } }: { team: TeamView }): ReactNode {
  const teamInstances = useInstances().instances.filter((instance) => instance.team === team);
  return (
    <div className="stack">
      <h2>
        Team <NameAndId id={team} name={teamName} />
      </h2>
      <h3>Instances now</h3>
      <InstanceTable rows={teamInstances} empty="This team has no instance right now." />
      <h3>Shared flags</h3>
      <SharedFlagsTable team={team} />
      <h3>History</h3>
      <TeamHistory key={team} team={team} />
    </div>
  );
}

function SearchResult({ teams, idOrName }: { teams: readonly TeamView[]; idOrName: string }): ReactNode {
  const matches = selectTeam(teams, idOrName);
  // A team that is not listed may still have submitted a shared flag, or have started a moment ago.
  if (matches.length <= 1) return <TeamDetails team={matches[0] ?? { team: idOrName.trim(), teamName: null }} />;
  return (
    <ul className="panel stack" aria-label="Teams with this name">
      {matches.map((match) => (
        <li key={match.team}>
          <TeamLink {...match} player={null} />
        </li>
      ))}
    </ul>
  );
}

export function SupportPage(): ReactNode {
  const idOrName = useRoute().query.get('team') ?? '';
  const [text, setText] = useState(idOrName);
  const teams = useTeams().data?.items ?? [];
  return (
    <>
      <PageHeading title="Support" note="One team’s instances, shared flags, history, logs and connections.">
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            location.hash = linkTo('support', { team: text });
          }}
        >
          <input
            aria-label="Team"
            placeholder="Team id or name"
            list="teams"
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <datalist id="teams">
            {suggestTeams(teams, text).map(({ team, teamName }) => (
              <option key={team} value={team} label={teamName ?? undefined} />
            ))}
          </datalist>
          <button className="primary">Look up</button>
        </form>
      </PageHeading>
      {idOrName.trim() ? (
        <SearchResult teams={teams} idOrName={idOrName} />
      ) : (
        <EmptyState>Enter a team’s id or name, or follow a team’s link on any other page.</EmptyState>
      )}
    </>
  );
}
