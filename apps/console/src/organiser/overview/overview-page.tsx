import type { ReactNode } from 'react';
import type { Phase } from '@kimo/crd';
import { isLive } from '../../instance/phases';
import { useInstances } from '../../store/hooks';
import { formatCount } from '../../ui/format';
import { Notice } from '../../ui/notice';
import { useAdminTemplates } from '../admin-resources';
import { ResetOutdated } from '../instances/reset-outdated';
import { PageHeading } from '../page-heading';
import { linkTo } from '../../layout/route';
import { ActivityCharts } from './activity-charts';
import { RoundsTimeline } from './rounds-timeline';

const PHASE_TILES: { phase: Phase; label: string; tone: string }[] = [
  { phase: 'Running', label: 'Running', tone: 'good' },
  { phase: 'Creating', label: 'Starting', tone: 'busy' },
  { phase: 'Pending', label: 'Waiting', tone: 'warn' },
  { phase: 'Unhealthy', label: 'Unhealthy', tone: 'bad' },
  { phase: 'Failed', label: 'Failed', tone: 'bad' },
];

export function OverviewPage(): ReactNode {
  const { instances, synced } = useInstances();
  const unready = useAdminTemplates().data?.items.filter(({ ready, poolProblem }) => !ready || poolProblem) ?? [];
  const live = instances.filter(isLive);
  const teams = new Set(live.flatMap(({ team, preview }) => (preview ? [] : (team ?? []))));
  const tiles = [
    { label: 'Live instances', count: live.length, tone: '', href: linkTo('instances') },
    { label: 'Teams playing', count: teams.size, tone: '', href: linkTo('support') },
    ...PHASE_TILES.map(({ phase, ...tile }) => ({
      ...tile,
      count: instances.filter((instance) => instance.phase === phase).length,
      href: linkTo('instances', { state: phase }),
    })),
  ];
  return (
    <>
      <PageHeading title="Overview" note="The event as it stands." />
      <div className="stack loose">
        {unready.length > 0 && (
          <Notice tone="warn">
            <p>
              <strong>{formatCount(unready.length, 'challenge')} not ready.</strong>{' '}
              <a href={linkTo('challenges')}>See why</a>
            </p>
          </Notice>
        )}
        <ResetOutdated />
        <div className="tiles">
          {tiles.map(({ label, count, tone, href }) => (
            <a key={label} href={href} className={`panel tile ${count > 0 ? tone : ''}`}>
              <span className="muted small">{label}</span>
              <strong className="figure">{synced ? count.toLocaleString() : '–'}</strong>
            </a>
          ))}
        </div>
        <ActivityCharts />
        <RoundsTimeline />
      </div>
    </>
  );
}
