import { accepted } from './events';
import { groupBy } from './group';
import type { Arrival, Exchange, Finding, RunRecord } from './record';

const succeeded = ({ status }: Exchange): boolean => status >= 200 && status < 300;
/** A request that timed out or met an outage may still have been carried out. */
const mayHaveActed = (exchange: Exchange): boolean => succeeded(exchange) || [0, 503].includes(exchange.status);

function* breachesOf(
  name: string,
  exchanges: readonly Exchange[],
  events: readonly Arrival[],
): Generator<Finding, void, void> {
  const wrong = (what: string): Finding => ({ breach: 'wrong reply', detail: `${name} ${what}` });
  const good = exchanges.filter(succeeded);
  const asked = (action: Exchange['action']): Exchange[] => exchanges.filter((each) => each.action === action);
  const last = events.at(-1);

  const teams = new Set([...good, ...events].map(({ team }) => team));
  if (teams.size > 1) yield { breach: 'two owners', detail: `${name} was shown to ${[...teams].join(' and ')}` };
  if (good.filter(({ status }) => status === 201).length > 1)
    yield { breach: 'two owners', detail: `${name} was new to two callers` };
  if (!last) return yield { breach: 'lost event', detail: `${name} was given to a player, and has no event` };

  const resets = events.filter(({ kind }) => kind === 'reset').length;
  if (resets < asked('reset').filter(succeeded).length) yield wrong('has fewer resets than were granted');
  if (resets > asked('reset').filter(mayHaveActed).length) yield wrong('has more resets than were asked for');
  if (last.kind === 'deleted' && !asked('stop').some(mayHaveActed)) yield wrong('was deleted, and nobody stopped it');

  const endedAt = Date.parse(last.time);
  const promised = Math.max(0, ...good.map(({ expiresAt }) => (expiresAt ? Date.parse(expiresAt) : 0)));
  if (last.kind === 'expired' && endedAt < promised) yield wrong('expired before the time that its player was given');
  const stoppedAt = Math.min(
    ...asked('stop')
      .filter(succeeded)
      .map(({ answeredAt }) => answeredAt),
  );
  // Kubernetes stamps a deletion to the second, so within a second of the expiry either ending is right.
  if (last.kind === 'expired' && stoppedAt < promised - 1_000)
    yield wrong('was stopped, and lived on until it expired');
  if (last.kind === 'expired' && exchanges.some(({ status, answeredAt }) => status === 404 && answeredAt < endedAt))
    yield wrong('was not found by its owner while it lived');
}

/** What players were told, against what the platform was told. */
export function checkReplies({ exchanges, arrivals }: RunRecord): Finding[] {
  const received = groupBy(arrivals, ({ instance }) => instance);
  const unexpected = exchanges.filter((exchange) => {
    const refusals = exchange.action === 'start' ? [409] : [404, 409];
    return !mayHaveActed(exchange) && !refusals.includes(exchange.status);
  });
  return [
    ...unexpected.map(({ action, status }): Finding => ({
      breach: 'wrong reply',
      detail: `a ${action} got ${status}`,
    })),
    ...[...groupBy(exchanges, ({ name }) => name)].flatMap(([name, own]) => [
      ...breachesOf(name, own, accepted(received.get(name) ?? [])),
    ]),
  ];
}
