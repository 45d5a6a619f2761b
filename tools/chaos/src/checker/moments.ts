import { groupBy } from './group';
import type { Change, Finding, InstanceFacts, Rules, RunRecord } from './record';

const OVER = ['Expired', 'Terminating', 'Failed'];

const counts = ({ sequence, deleting, phase = '' }: InstanceFacts): boolean =>
  sequence > 0 && !deleting && !OVER.includes(phase);

const listed = (names: Iterable<string>): string => [...names].sort().join(', ');

function* teamBreaches(present: readonly Change[], team: string, rules: Rules): Generator<Finding> {
  const own = present.flatMap((each) => (each.kind === 'instance' && each.team === team && counts(each) ? [each] : []));
  const names = (instances: InstanceFacts[]): string => listed(instances.map(({ name }) => name));
  if (own.length > rules.quota) yield { breach: 'quota breach', detail: `${team} held ${names(own)}` };
  const seats = groupBy(own, ({ template, player }) =>
    JSON.stringify([template, rules.templates[template]?.perPlayer && player]),
  );
  for (const twins of seats.values())
    if (twins.length > 1) yield { breach: 'duplicate instance', detail: `${team} held ${names(twins)}` };
}

function workloadsOf(present: readonly Change[], template: string): Set<string> {
  return new Set(
    present.flatMap((each) =>
      (each.kind === 'pod' || each.kind === 'deployment') && each.template === template
        ? [each.instance ?? each.name]
        : [],
    ),
  );
}

function* unfenced(present: readonly Change[]): Generator<Finding> {
  const isDenied = present.some((each) => each.kind === 'policy' && each.deniesAll);
  for (const each of present)
    if (each.kind === 'pod' && !(isDenied && each.instance)) yield { breach: 'unfenced pod', detail: each.name };
}

/** The cluster after each change. */
function* replay(changes: readonly Change[]): Generator<[Change, Change[]]> {
  const present = new Map<string, Change>();
  for (const change of changes.toSorted((a, b) => a.version - b.version)) {
    if (change.gone) present.delete(change.uid);
    else present.set(change.uid, change);
    yield [change, [...present.values()]];
  }
}

/** The most instances of a template that had a Deployment or a pod at one moment. */
export function peakWorkloads(changes: readonly Change[], template: string): number {
  let peak = 0;
  for (const [, present] of replay(changes)) peak = Math.max(peak, workloadsOf(present, template).size);
  return peak;
}

/** What must hold at every moment, however short. */
export function checkMoments({ changes, rules }: RunRecord): Finding[] {
  const findings: Finding[] = [];
  const owners = new Map<string, string>();
  for (const [change, present] of replay(changes)) {
    if (change.kind === 'pod' || change.kind === 'policy') findings.push(...unfenced(present));
    if (change.gone || change.kind === 'policy') continue;
    if (change.kind === 'instance') {
      const owner = change.team === undefined ? undefined : JSON.stringify([change.team, change.player]);
      const first = owners.get(change.uid) ?? owner;
      if (first) owners.set(change.uid, first);
      if (first !== owner) findings.push({ breach: 'two owners', detail: `${change.name}: ${first}, then ${owner}` });
      if (change.team !== undefined) findings.push(...teamBreaches(present, change.team, rules));
    } else {
      const held = workloadsOf(present, change.template);
      if (held.size > (rules.templates[change.template]?.cap ?? Infinity))
        findings.push({ breach: 'cap breach', detail: `${change.template} ran ${listed(held)}` });
    }
  }
  return findings;
}
