import type { ReactNode } from 'react';
import type { UndeliveredEvent } from '@kimo/contracts';
import { useAsyncAction } from '../api/use-async-action';
import { useSession } from '../session/session';
import { formatDateTime } from '../ui/format';
import { ActionResult, ResourceLoader } from '../ui/notice';
import { useUndeliveredEvents } from './admin-resources';
import { EventBadge } from './event-badge';
import { PageHeading } from './page-heading';
import { ResendAllButton, resendEvent } from './resend-events';
import { type Column, Table } from './table';
import { TeamLink } from './team-link';

const COLUMNS: Column<UndeliveredEvent>[] = [
  { title: 'Set aside', cell: ({ setAsideAt }) => <span className="muted figure">{formatDateTime(setAsideAt)}</span> },
  { title: 'Event', cell: ({ event }) => <EventBadge event={event} /> },
  { title: 'Instance', cell: ({ event }) => <code>{event.subject}</code> },
  { title: 'Team', cell: ({ event: { data } }) => <TeamLink {...data} /> },
  { title: 'Answer', cell: ({ error }) => error },
];

export function UndeliveredPage(): ReactNode {
  const { client } = useSession();
  const undelivered = useUndeliveredEvents();
  const action = useAsyncAction();
  const resend = async (row: UndeliveredEvent): Promise<string> => {
    await resendEvent(client, row).finally(undelivered.refresh);
    return `The platform accepted the event of ${row.event.subject}.`;
  };
  const resendColumn: Column<UndeliveredEvent> = {
    title: 'Try again',
    cell: (row) => (
      <button aria-disabled={action.busy} onClick={() => action.run(() => resend(row))}>
        Resend
      </button>
    ),
  };
  return (
    <>
      <PageHeading
        title="Undelivered events"
        note="Events that the scoring platform kept refusing. Mend the cause, then send them again."
      >
        <ResendAllButton action={action} />
      </PageHeading>
      <div className="stack">
        <ActionResult action={action} />
        <ResourceLoader resource={undelivered}>
          {({ items }) => (
            <Table
              label="Undelivered events"
              columns={[...COLUMNS, resendColumn]}
              rows={items}
              keyOf={({ id }) => id}
              empty="No event has been set aside."
            />
          )}
        </ResourceLoader>
      </div>
    </>
  );
}
