import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkRun } from './check';
import { peakWorkloads } from './cluster-history';
import type { Finding, HttpExchange, InstanceState, ObjectChange, RunRecord, WebhookArrival } from './record';

const timestamp = (second: number): string => new Date(second * 1_000).toISOString();

function instance(version: number, name: string, state: Partial<InstanceState & ObjectChange> = {}): ObjectChange {
  const defaults = { template: 'web', team: 'red', player: 'one', phase: 'Creating', sequence: 1, deleting: false };
  return { kind: 'instance', uid: name, name, version, gone: false, extensions: 0, resets: 0, ...defaults, ...state };
}

function workload(version: number, of: string, kind: 'pod' | 'deployment' = 'pod', gone = false): ObjectChange {
  return { kind, uid: `${of}-${kind}`, name: `${of}-${kind}`, instance: of, template: 'web', version, gone };
}

function policy(version: number, { deniesAll = true, gone = false } = {}): ObjectChange {
  return { kind: 'policy', uid: 'deny', name: 'deny', deniesAll, version, gone };
}

function eventSequence(name: string, kinds: string[], team = 'red'): WebhookArrival[] {
  return kinds.map((kind, index) => ({
    ...{ instance: name, kind, team, accepted: true },
    ...{ sequence: index + 1, time: timestamp(10 * (index + 1)) },
  }));
}

function exchange(action: HttpExchange['action'], status: number, more: Partial<HttpExchange> = {}): HttpExchange {
  return { action, status, name: 'a', team: 'red', player: 'one', answeredAt: 15_000, ...more };
}

/** One instance starts, is reset and expires, beside a spare. */
const validRun: RunRecord = {
  rules: { quota: 2, templates: { web: { cap: 1 }, solo: { perPlayer: true }, warm: { pool: 1 } } },
  changes: [
    policy(10),
    instance(20, 'a'),
    workload(30, 'a'),
    instance(40, 'a', { phase: 'Running', sequence: 3, resets: 1 }),
    instance(50, 'a', { phase: 'Expired', sequence: 4, resets: 1 }),
    workload(60, 'a', 'pod', true),
  ],
  exchanges: [exchange('start', 201), exchange('reset', 200, { expiresAt: timestamp(40) })],
  arrivals: eventSequence('a', ['creating', 'running', 'reset', 'expired']),
  remnants: [
    { kind: 'ChallengeInstance', name: 'spare', spareOf: 'warm' },
    { kind: 'Pod', name: 'spare-pod', instance: 'spare' },
  ],
  neverServed: [],
};
const [first, second, third, last] = validRun.arrivals as [
  WebhookArrival,
  WebhookArrival,
  WebhookArrival,
  WebhookArrival,
];

type RecordOverrides = Partial<Omit<RunRecord, 'rules'>>;

const withExtra = ({
  changes = [],
  exchanges = [],
  arrivals = [],
  remnants = [],
}: RecordOverrides): RecordOverrides => ({
  changes: [...validRun.changes, ...changes],
  exchanges: [...validRun.exchanges, ...exchanges],
  arrivals: [...validRun.arrivals, ...arrivals],
  remnants: [...validRun.remnants, ...remnants],
});

/** Adds instances that each live for one etcd revision, starting at `version`. */
const withExtraInstances = (version: number, ...all: Partial<InstanceState>[]): RecordOverrides =>
  withExtra({
    changes: all.flatMap((state, index) => [
      instance(version, `guest-${index}`, state),
      instance(version + 1, `guest-${index}`, { ...state, deleting: true }),
    ]),
    arrivals: all.flatMap(({ team }, index) => eventSequence(`guest-${index}`, ['creating', 'deleted'], team)),
  });

it.each<[string, RecordOverrides]>([
  ['a valid run', {}],
  ['a late duplicate', withExtra({ arrivals: [second] })],
  ['a refused delivery that is repeated', { arrivals: [first, { ...second, accepted: false }, second, third, last] }],
  ['a team at its quota', withExtraInstances(25, { template: 'solo' })],
  ['a new start after the old one has ended', withExtraInstances(55, {})],
  ["another team's instance", withExtraInstances(25, { team: 'blue' })],
  ['teammates with a copy each', withExtraInstances(55, { template: 'solo' }, { template: 'solo', player: 'two' })],
  ['a start that was never admitted', withExtra({ changes: [instance(25, 'b', { sequence: 0 })] })],
  ['a slot that is taken once it is free', withExtra({ changes: [workload(61, 'b')] })],
  [
    'a pod that Kubernetes creates for a Deployment that has gone',
    withExtra({ changes: [workload(10, 'b', 'deployment'), workload(11, 'b', 'deployment', true), workload(35, 'b')] }),
  ],
  [
    'outages and refusals',
    withExtra({ exchanges: [exchange('reset', 503), exchange('get', 0), exchange('extend', 409)] }),
  ],
])('accepts %s', (_, overrides) => {
  expect(checkRun({ ...validRun, ...overrides })).toEqual([]);
});

const withEvents = (kinds: string[]): RecordOverrides => ({ arrivals: eventSequence('a', kinds) });

it.each<[string, Finding['violation'], RecordOverrides]>([
  ['a missing last event', 'lost event', { arrivals: [first, second, third] }],
  [
    'an event that was never accepted',
    'lost event',
    { arrivals: [{ ...first, accepted: false }, second, third, last] },
  ],
  ['a phase without an event', 'lost event', withEvents(['pending', 'running', 'reset', 'expired'])],
  ['an extension without an event', 'lost event', withExtra({ changes: [instance(21, 'a', { extensions: 1 })] })],
  ['a reset without an event', 'lost event', withExtra({ changes: [instance(21, 'a', { resets: 2 })] })],
  ['a start that left no trace', 'lost event', withExtra({ exchanges: [exchange('start', 201, { name: 'b' })] })],
  ['swapped events', 'event out of order', { arrivals: [first, third, second, last] }],
  ['an early attempt', 'event out of order', { arrivals: [{ ...second, accepted: false }, ...validRun.arrivals] }],
  ['two endings', 'wrong event', withEvents(['creating', 'running', 'reset', 'expired', 'deleted'])],
  ['a duplicate that differs', 'wrong event', withExtra({ arrivals: [{ ...second, time: timestamp(1) }] })],
  ["a spare's event", 'wrong event', { arrivals: [{ ...first, team: null }, second, third, last] }],
  ['a child with no instance', 'orphan', withExtra({ remnants: [{ kind: 'Service', name: 's', instance: 'a' }] })],
  ['a ledger that stays', 'orphan', withExtra({ remnants: [{ kind: 'Lease', name: 'team-1' }] })],
  ['an instance that stays', 'stuck', withExtra({ remnants: [{ kind: 'ChallengeInstance', name: 'a' }] })],
  ['an empty pool', 'stuck', { remnants: [] }],
  ['a player who waits in vain', 'stuck', { neverServed: ['a'] }],
  ['a failed start', 'stuck', withExtra({ arrivals: eventSequence('b', ['failed', 'deleted']) })],
  ['one revision over the quota', 'quota breach', withExtraInstances(25, { template: 'solo' }, { template: 'warm' })],
  ["a teammate's second copy", 'duplicate instance', withExtraInstances(25, { player: 'two' })],
  ["a player's second copy", 'duplicate instance', withExtraInstances(55, { template: 'solo' }, { template: 'solo' })],
  [
    'a Deployment before the last pod has gone',
    'cap breach',
    withExtra({ changes: [workload(59, 'b', 'deployment')] }),
  ],
  [
    'a pod that outlives its Deployment',
    'cap breach',
    withExtra({ changes: [workload(10, 'b', 'deployment'), workload(11, 'b'), workload(12, 'b', 'deployment', true)] }),
  ],
  ['a change of owner', 'two owners', withExtra({ changes: [instance(21, 'a', { player: 'two' })] })],
  ['a reply to another team', 'two owners', withExtra({ exchanges: [exchange('get', 200, { team: 'blue' })] })],
  ['a spare that is new twice', 'two owners', withExtra({ exchanges: [exchange('start', 201)] })],
  ['a pod before the policy', 'unfenced pod', withExtra({ changes: [workload(9, 'a')] })],
  ['a moment without the policy', 'unfenced pod', withExtra({ changes: [policy(35, { gone: true }), policy(36)] })],
  ['a policy that was opened', 'unfenced pod', withExtra({ changes: [policy(35, { deniesAll: false })] })],
  ['a 500', 'wrong reply', withExtra({ exchanges: [exchange('get', 500)] })],
  ['a 401 during an outage', 'wrong reply', withExtra({ exchanges: [exchange('start', 401, { name: undefined })] })],
  ['a 404 for a live instance', 'wrong reply', withExtra({ exchanges: [exchange('get', 404)] })],
  ['a forgotten reset', 'wrong reply', withExtra({ exchanges: [exchange('reset', 200)] })],
  ['a reset that nobody asked for', 'wrong reply', { exchanges: [exchange('start', 201)] }],
  [
    'a forgotten extension',
    'wrong reply',
    withExtra({ exchanges: [exchange('extend', 200, { expiresAt: timestamp(41) })] }),
  ],
  ['a forgotten stop', 'wrong reply', withExtra({ exchanges: [exchange('stop', 204)] })],
  ['an unasked deletion', 'wrong reply', withEvents(['creating', 'running', 'reset', 'deleted'])],
])('reports %s: %s', (_, violation, overrides) => {
  expect(checkRun({ ...validRun, ...overrides }).map((finding) => finding.violation)).toContain(violation);
});

it("counts an instance's Deployment and pod as one workload", () => {
  expect(peakWorkloads([...validRun.changes, workload(25, 'a', 'deployment'), workload(35, 'b')], 'web')).toBe(2);
});

it('imports nothing from outside its folder', () => {
  const sources = readdirSync(__dirname).filter((file) => !file.endsWith('.spec.ts'));
  const imports = sources.flatMap((file) => readFileSync(join(__dirname, file), 'utf8').match(/ from '.*';/g) ?? []);
  expect(imports).not.toEqual([]);
  expect(imports.filter((line) => !line.startsWith(" from './"))).toEqual([]);
});
