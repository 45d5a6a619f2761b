import { type ReactNode, useMemo, useState } from 'react';
import { PHASES } from '../../instance/phases';
import { useLive } from '../../live/use-live';
import { counted } from '../../ui/format';
import { useTemplates } from '../admin-resources';
import { PageHeading } from '../page-heading';
import { useRoute } from '../route';
import { type Filter, filtered } from './filter';
import { InstanceTable } from './instance-table';
import { ResetOutdated } from './reset-outdated';

export function InstancesPage(): ReactNode {
  const { query } = useRoute();
  const { instances, synced } = useLive();
  const templates = useTemplates().data?.items ?? [];
  const [filter, setFilter] = useState<Filter>({
    search: '',
    challenge: query.get('challenge') ?? '',
    state: query.get('state') ?? '',
  });
  const rows = useMemo(() => filtered(instances, filter), [instances, filter]);
  const control = (key: keyof Filter): object => ({
    value: filter[key],
    onChange: ({ target }: { target: { value: string } }) => setFilter({ ...filter, [key]: target.value }),
  });
  const total = counted(instances.length, 'instance');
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
            {...control('search')}
          />
          <select aria-label="Challenge" {...control('challenge')}>
            <option value="">All challenges</option>
            {templates.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <select aria-label="State" {...control('state')}>
            <option value="">All states</option>
            {Object.entries(PHASES).map(([phase, { label }]) => (
              <option key={phase} value={phase}>
                {label}
              </option>
            ))}
            <option value="outdated">Outdated</option>
          </select>
        </div>
        <ResetOutdated template={filter.challenge || undefined} />
        <InstanceTable key={JSON.stringify(filter)} rows={rows} empty={synced ? empty : 'Loading…'} />
      </div>
    </>
  );
}
