import { groupBy } from './group-by';
import type { Finding, InstanceState, ObjectChange, Rules, RunRecord } from './record';

const TERMINAL_PHASES = ['Expired', 'Terminating', 'Failed'];

const countsTowardQuota = ({ sequence, deleting, phase = '' }: InstanceState): boolean =>
  sequence > 0 && !deleting && !TERMINAL_PHASES.includes(phase);

const inOrder = (changes: readonly ObjectChange[]): ObjectChange[] => changes.toSorted((a, b) => a.version - b.version);

const joinSorted = (names: Iterable<string>): string => [...names].sort().join(', ');

function* teamViolations(objects: readonly ObjectChange[], team: string, rules: Rules): Generator<Finding> {
  const teamInstances = objects.flatMap((each) =>
    each.kind === 'instance' && each.team === team && countsTowardQuota(each) ? [each] : [],
  );
  const names = (instances: InstanceState[]): string => joinSorted(instances.map(({ name }) => name));
  if (teamInstances.length > rules.quota)
    yield { violation: 'quota breach', detail: `${team} held ${names(teamInstances)}` };
  const byTemplateAndOwner = groupBy(teamInstances, ({ template, player }) =>
    JSON.stringify([template, rules.templates[template]?.perPlayer && player]),
  );
  for (const copies of byTemplateAndOwner.values())
    if (copies.length > 1) yield { violation: 'duplicate instance', detail: `${team} held ${names(copies)}` };
}

/**
 * The UIDs of pods that appeared after their instance's last Deployment had gone. Kubernetes' ReplicaSet controller
 * creates such pods while its cache is behind after an outage of the API server.
 */
function podsOfDeletedDeployments(changes: readonly ObjectChange[]): Set<string> {
  const lastDeploymentChange = new Map<string | undefined, ObjectChange>();
  const firstPodChange = new Map<string, ObjectChange & { instance?: string }>();
  for (const change of inOrder(changes)) {
    if (change.kind === 'deployment') lastDeploymentChange.set(change.instance, change);
    if (change.kind === 'pod' && !firstPodChange.has(change.uid)) firstPodChange.set(change.uid, change);
  }
  return new Set(
    [...firstPodChange.values()].flatMap(({ uid, instance, version }) => {
      const deployment = lastDeploymentChange.get(instance);
      return deployment?.gone && deployment.version < version ? [uid] : [];
    }),
  );
}

function workloadsOf(objects: readonly ObjectChange[], template: string): Set<string> {
  return new Set(
    objects.flatMap((each) =>
      (each.kind === 'pod' || each.kind === 'deployment') && each.template === template
        ? [each.instance ?? each.name]
        : [],
    ),
  );
}

function* unfencedPods(objects: readonly ObjectChange[]): Generator<Finding> {
  const isDenied = objects.some((each) => each.kind === 'policy' && each.deniesAll);
  for (const each of objects)
    if (each.kind === 'pod' && !(isDenied && each.instance)) yield { violation: 'unfenced pod', detail: each.name };
}

/** Yields each change with the objects that existed after it. */
function* replay(changes: readonly ObjectChange[]): Generator<[ObjectChange, ObjectChange[]]> {
  const objects = new Map<string, ObjectChange>();
  for (const change of inOrder(changes)) {
    if (change.gone) objects.delete(change.uid);
    else objects.set(change.uid, change);
    yield [change, [...objects.values()]];
  }
}

/** The most instances of a template that had a Deployment or a pod at one moment. */
export function peakWorkloads(changes: readonly ObjectChange[], template: string): number {
  let peak = 0;
  for (const [, objects] of replay(changes)) peak = Math.max(peak, workloadsOf(objects, template).size);
  return peak;
}

/** Checks the invariants that must hold after every single change: quota, cap, ownership and network isolation. */
export function checkClusterHistory({ changes, rules }: RunRecord): Finding[] {
  const findings: Finding[] = [];
  const owners = new Map<string, string>();
  const outsideCap = podsOfDeletedDeployments(changes);
  for (const [change, objects] of replay(changes)) {
    if (change.kind === 'pod' || change.kind === 'policy') findings.push(...unfencedPods(objects));
    if (change.gone || change.kind === 'policy') continue;
    if (change.kind === 'instance') {
      const owner = change.team === undefined ? undefined : JSON.stringify([change.team, change.player]);
      const first = owners.get(change.uid) ?? owner;
      if (first) owners.set(change.uid, first);
      if (first !== owner)
        findings.push({ violation: 'two owners', detail: `${change.name}: ${first}, then ${owner}` });
      if (change.team !== undefined) findings.push(...teamViolations(objects, change.team, rules));
    } else {
      const counted = objects.filter(({ uid }) => !outsideCap.has(uid));
      const workloads = workloadsOf(counted, change.template);
      if (workloads.size > (rules.templates[change.template]?.cap ?? Infinity))
        findings.push({ violation: 'cap breach', detail: `${change.template} ran ${joinSorted(workloads)}` });
    }
  }
  return findings;
}
