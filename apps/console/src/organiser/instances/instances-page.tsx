import { type ReactNode, useMemo } from 'react';
import { PHASE_DISPLAY } from '../../instance/phases';
import { useInstances } from '../../store/hooks';
import { formatCount } from '../../ui/format';
import { useAdminTemplates, useTeams } from '../admin-resources';
import { PageHeading } from '../page-heading';
import { setUrlParameter, useRoute } from '../../layout/route';
import { filterInstances, type InstanceFilter } from './filter';
import { InstanceTable } from './instance-table';
import { ResetOutdated } from './reset-outdated';

function filterOf(query: URLSearchParams): InstanceFilter {
  const read = (name: keyof InstanceFilter): string => query.get(name) ?? '';
  return { search: read('search'), team: read('team'), challenge: read('challenge'), state: read('state') };
}

export function InstancesPage(): ReactNode {
  const { query } = useRoute();
  const { instances, synced } = useInstances();
  const templates = useAdminTemplates().data?.items ?? [];
  const filter = useMemo(() => filterOf(query), [query]);
  const teams = useTeams().data?.items;
  const rows = useMemo(() => filterInstances(instances, filter, teams ?? []), [instances, filter, teams]);
  const bindFilter = (key: keyof InstanceFilter): object => ({
    value: filter[key],
    onChange: ({ target }: { target: { value: string } }) => setUrlParameter(key, target.value),
  });
  const total = formatCount(instances.length, 'instance');
  const empty = instances.length > 0 ? 'No instance matches.' : 'Nobody has an instance right now.';

  return (
    <>
      <PageHeading
        title="Instances"
        note={rows.length === instances.length ? total : `${rows.length.toLocaleString()} of ${total}`}
      />
      <div className="stack">
        <div className="row filters">
          <input
            type="search"
            aria-label="Search instances"
            placeholder="Team, player, name or address"
            {...bindFilter('search')}
          />
          <input aria-label="Team" placeholder="Exact team id or name" {...bindFilter('team')} />
          <select aria-label="Challenge" {...bindFilter('challenge')}>
            <option value="">All challenges</option>
            {templates.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <select aria-label="State" {...bindFilter('state')}>
            <option value="">All states</option>
            {Object.entries(PHASE_DISPLAY).map(([phase, { label }]) => (
              <option key={phase} value={phase}>
                {label}
              </option>
            ))}
            <option value="asleep">Asleep</option>
            <option value="outdated">Outdated</option>
            <option value="preview">Preview</option>
          </select>
        </div>
        <ResetOutdated template={filter.challenge || undefined} />
        <InstanceTable key={JSON.stringify(filter)} rows={rows} empty={synced ? empty : 'Loading…'} />
      </div>
    </>
  );
}
