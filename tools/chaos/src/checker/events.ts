import { groupBy } from './group';
import type { Arrival, Finding, InstanceFacts, RunRecord } from './record';

const isLast = ({ kind }: Arrival): boolean => kind === 'expired' || kind === 'deleted';

/** Each event that the platform accepted, once, by sequence. */
export function accepted(arrivals: readonly Arrival[]): Arrival[] {
  const bySequence = new Map(arrivals.filter((each) => each.accepted).map((each) => [each.sequence, each]));
  return [...bySequence.values()].sort((a, b) => a.sequence - b.sequence);
}

function* orderBreaches(arrivals: readonly Arrival[]): Generator<Finding> {
  const taken = new Set([0]);
  const seen = new Map<number, Arrival>();
  for (const arrival of arrivals) {
    const { instance, sequence, kind, time } = arrival;
    const first = seen.get(sequence);
    if (!first && !taken.has(sequence - 1))
      yield {
        breach: 'event out of order',
        detail: `${instance}: ${sequence} came before ${sequence - 1} was accepted`,
      };
    if (first && (first.kind !== kind || first.time !== time))
      yield { breach: 'wrong event', detail: `${instance}: two different events have the sequence ${sequence}` };
    seen.set(sequence, first ?? arrival);
    if (arrival.accepted) taken.add(sequence);
  }
}

function* storyBreaches(
  name: string,
  states: readonly InstanceFacts[],
  events: readonly Arrival[],
): Generator<Finding> {
  const most = (count: 'sequence' | 'extensions' | 'resets'): number =>
    Math.max(0, ...states.map((each) => each[count]));
  const total = Math.max(most('sequence'), events.at(-1)?.sequence ?? 0);
  if (total === 0) return;
  const lost = (what: string): Finding => ({ breach: 'lost event', detail: `${name}: ${what}` });
  const told = (kind: string): number => events.filter((event) => event.kind === kind).length;

  for (let sequence = 1; sequence <= total; sequence++)
    if (!events.some((event) => event.sequence === sequence)) yield lost(`event ${sequence} never arrived`);
  if (!events.some(isLast)) yield lost('it has no last event');
  if (told('extended') < most('extensions')) yield lost('an extension was never told');
  if (told('reset') < most('resets')) yield lost('a reset was never told');
  for (const { phase = '', sequence } of states) {
    // The phase that a status holds is that of the newest event about a phase.
    const kind = phase === 'Terminating' ? 'deleted' : phase.toLowerCase();
    if (sequence > 0 && !events.some((event) => event.kind === kind && event.sequence <= sequence))
      yield lost(`the phase ${phase} was never told`);
  }

  if (events.slice(0, -1).some(isLast)) yield { breach: 'wrong event', detail: `${name}: events follow its last one` };
  const owner = states.findLast(({ team }) => team !== undefined)?.team;
  if (events.some(({ team }) => team === null || team !== (owner ?? team)))
    yield { breach: 'wrong event', detail: `${name}: an event does not name its team` };
  // Every template of a run can start, so a failure is a start or a queue that timed out.
  if (told('failed') > 0) yield { breach: 'stuck', detail: `${name} failed` };
}

/** What the platform received, against what the cluster went through. */
export function checkEvents({ changes, arrivals }: RunRecord): Finding[] {
  const instances = changes.flatMap((change) => (change.kind === 'instance' ? [change] : []));
  const states = groupBy(instances, ({ name }) => name);
  const received = groupBy(arrivals, ({ instance }) => instance);
  return [...new Set([...states.keys(), ...received.keys()])].flatMap((name) => [
    ...orderBreaches(received.get(name) ?? []),
    ...storyBreaches(name, states.get(name) ?? [], accepted(received.get(name) ?? [])),
  ]);
}
