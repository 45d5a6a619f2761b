import type { ReactNode } from 'react';
import type { AdminHealthView, HealthIssue, HealthView, PublicHealthIssue } from '@kimo/contracts';
import { useResource } from '../api/use-resource';
import { formatDateTime } from '../ui/format';
import { Notice } from '../ui/notice';
import { REFRESH_MS } from './admin-resources';

function IssueNotices({ issues }: { issues: readonly (PublicHealthIssue & Partial<HealthIssue>)[] }): ReactNode {
  // Events that were set aside have a page, and a count on its tab.
  const shown = issues.filter(({ code }) => code !== 'events_set_aside');
  if (shown.length === 0) return null;
  return (
    <section className="stack" aria-label="Health">
      {shown.map(({ code, severity, since, cause, detail }) => (
        <Notice key={code} tone={severity === 'critical' ? 'bad' : 'warn'}>
          <p>
            <strong>
              Since {formatDateTime(since)}, {code === 'delivery_failing' && 'events are not delivered: '}
              {cause}.
            </strong>{' '}
            {detail}
          </p>
        </Notice>
      ))}
    </section>
  );
}

function PublicIssueNotices(): ReactNode {
  return <IssueNotices issues={useResource<HealthView>('/health', REFRESH_MS).data?.issues ?? []} />;
}

/** The admin route fails while tokens cannot be checked, which is when the public route still says why. */
export function HealthNotices(): ReactNode {
  const { data, problem } = useResource<AdminHealthView>('/admin/health', REFRESH_MS);
  return problem ? <PublicIssueNotices /> : <IssueNotices issues={data?.issues ?? []} />;
}
