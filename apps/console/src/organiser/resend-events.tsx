import type { ReactNode } from 'react';
import type { UndeliveredEvent } from '@kimo/contracts';
import type { GatewayClient } from '../api/gateway-client';
import { Problem, toProblem } from '../api/problem';
import type { AsyncAction } from '../api/use-async-action';
import { useSession } from '../session/session';
import { formatCount } from '../ui/format';
import { useUndeliveredEvents } from './admin-resources';

export async function resendEvent(client: GatewayClient, { id }: UndeliveredEvent): Promise<void> {
  await client.request('POST', `/admin/undelivered/${encodeURIComponent(id)}/resend`);
}

/**
 * Sends one event at a time, oldest first, so that the platform gets each instance's events in order. Events that are
 * still refused do not hold up the later ones.
 */
async function resendAll(client: GatewayClient, events: readonly UndeliveredEvent[]): Promise<string> {
  let accepted = 0;
  let lastProblem: Problem | undefined;
  for (const event of events.toSorted((a, b) => a.setAsideAt.localeCompare(b.setAsideAt))) {
    try {
      await resendEvent(client, event);
      accepted++;
    } catch (error) {
      lastProblem = toProblem(error);
    }
  }
  const summary = `The platform accepted ${accepted} of ${formatCount(events.length, 'event')}.`;
  if (lastProblem) throw new Problem(lastProblem.code, `${summary} ${lastProblem.message}`);
  return summary;
}

/** Shows nothing while no event is set aside. */
export function ResendAllButton({ action }: { action: AsyncAction }): ReactNode {
  const { client } = useSession();
  const { data, refresh } = useUndeliveredEvents();
  if (!data?.items.length) return null;
  return (
    <button
      aria-disabled={action.busy}
      onClick={() => action.run(() => resendAll(client, data.items).finally(refresh))}
    >
      {action.busy ? 'Resending…' : 'Resend all'}
    </button>
  );
}
