import type { ReactNode } from 'react';
import type { AdminHealthView, HealthIssue, HealthView, PublicHealthIssue } from '@kimo/contracts';
import { useAsyncAction } from '../api/use-async-action';
import { useResource } from '../api/use-resource';
import { formatDateTime } from '../ui/format';
import { ActionResult, Notice } from '../ui/notice';
import { REFRESH_MS } from './admin-resources';
import { ResendAllButton } from './resend-events';

function IssueNotices({ issues }: { issues: readonly (PublicHealthIssue & Partial<HealthIssue>)[] }): ReactNode {
  const resend = useAsyncAction();
  if (issues.length === 0) return null;
  return (
    <section className="stack health" aria-label="Health">
      {issues.map(({ code, severity, since, cause, detail }) => (
        <Notice key={code} tone={severity === 'critical' ? 'bad' : 'warn'}>
          <p>
            <strong>
              Since {formatDateTime(since)}, {code === 'delivery_failing' && 'events are not delivered: '}
              {cause}.
            </strong>{' '}
            {detail}
          </p>
          {code === 'events_set_aside' && <ResendAllButton action={resend} />}
        </Notice>
      ))}
      {issues.some(({ code }) => code === 'events_set_aside') && <ActionResult action={resend} />}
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
