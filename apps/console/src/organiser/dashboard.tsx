import type { ReactNode } from 'react';
import { AppLayout } from '../layout/app-layout';
import { useSharedFlags, useUndeliveredEvents } from './admin-resources';
import { HealthNotices } from './health-notices';
import { InstancesPage } from './instances/instances-page';
import { ManageDialogProvider } from './instances/manage-dialog';
import { OverviewPage } from './overview/overview-page';
import { linkTo, useRoute } from '../layout/route';
import { SharedFlagsPage } from './shared-flags-page';
import { SupportPage } from './support-page';
import { TemplatesPage } from './templates-page';
import { UndeliveredPage } from './undelivered-page';

const OVERVIEW = { path: 'overview', title: 'Overview', Page: OverviewPage };
const PAGES = [
  OVERVIEW,
  { path: 'instances', title: 'Instances', Page: InstancesPage },
  { path: 'challenges', title: 'Challenges', Page: TemplatesPage },
  { path: 'support', title: 'Support', Page: SupportPage },
  { path: 'undelivered', title: 'Undelivered', Page: UndeliveredPage },
  { path: 'shared-flags', title: 'Shared flags', Page: SharedFlagsPage },
];

export function Dashboard(): ReactNode {
  const { page, navigations } = useRoute();
  const current = PAGES.find(({ path }) => path === page) ?? OVERVIEW;
  const counts: Record<string, number | undefined> = {
    undelivered: useUndeliveredEvents().data?.items.length,
    'shared-flags': useSharedFlags().data?.items.length,
  };
  const nav = (
    <nav className="tabs" aria-label="Dashboard">
      {PAGES.map(({ path, title }) => (
        <a key={path} href={linkTo(path)} aria-current={path === current.path ? 'page' : undefined}>
          {title} {Boolean(counts[path]) && <span className="badge bad">{counts[path]}</span>}
        </a>
      ))}
    </nav>
  );
  return (
    <AppLayout nav={nav}>
      <HealthNotices />
      <ManageDialogProvider key={navigations}>
        <current.Page />
      </ManageDialogProvider>
    </AppLayout>
  );
}
