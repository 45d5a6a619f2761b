import { type LoggedEvent, newestThatFit } from '@kimo/bus';
import type { HistoryPage } from '@kimo/contracts';

/** Takes the newest `limit` events, or fewer if they would not fit in one NATS message. */
export function historyPageOf(newestFirst: Iterable<LoggedEvent>, limit: number): HistoryPage {
  // One more event is read, to know whether there is another page.
  const found: LoggedEvent[] = [];
  for (const logged of newestFirst) if (found.push(logged) > limit) break;
  const items = newestThatFit(
    found
      .slice(0, limit)
      .map(({ event }) => event)
      .reverse(),
  );
  const oldestShown = found[Math.max(0, items.length - 1)];
  return oldestShown && items.length < found.length ? { items, next: String(oldestShown.position) } : { items };
}
