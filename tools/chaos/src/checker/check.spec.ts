import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check } from './check';
import { peakWorkloads } from './moments';
import type { Arrival, Change, Exchange, Finding, InstanceFacts, RunRecord } from './record';

const at = (second: number): string => new Date(second * 1_000).toISOString();

function instance(version: number, name: string, facts: Partial<InstanceFacts & Change> = {}): Change {
  const usual = { template: 'web', team: 'red', player: 'one', phase: 'Creating', sequence: 1, deleting: false };
  return { kind: 'instance', uid: name, name, version, gone: false, extensions: 0, resets: 0, ...usual, ...facts };
}

function workload(version: number, of: string, kind: 'pod' | 'deployment' = 'pod', gone = false): Change {
  return { kind, uid: `${of}-${kind}`, name: `${of}-${kind}`, instance: of, template: 'web', version, gone };
}

function policy(version: number, { deniesAll = true, gone = false } = {}): Change {
  return { kind: 'policy', uid: 'deny', name: 'deny', deniesAll, version, gone };
}

function story(name: string, kinds: string[], team = 'red'): Arrival[] {
  return kinds.map((kind, index) => ({
    ...{ instance: name, kind, team, accepted: true },
    ...{ sequence: index + 1, time: at(10 * (index + 1)) },
  }));
}

function exchange(action: Exchange['action'], status: number, more: Partial<Exchange> = {}): Exchange {
  return { action, status, name: 'a', team: 'red', player: 'one', answeredAt: 15_000, ...more };
}

/** One instance starts, is reset and expires, beside a spare. */
const sound: RunRecord = {
  rules: { quota: 2, templates: { web: { cap: 1 }, solo: { perPlayer: true }, warm: { pool: 1 } } },
  changes: [
    policy(10),
    instance(20, 'a'),
    workload(30, 'a'),
    instance(40, 'a', { phase: 'Running', sequence: 3, resets: 1 }),
    instance(50, 'a', { phase: 'Expired', sequence: 4, resets: 1 }),
    workload(60, 'a', 'pod', true),
  ],
  exchanges: [exchange('start', 201), exchange('reset', 200, { expiresAt: at(40) })],
  arrivals: story('a', ['creating', 'running', 'reset', 'expired']),
  remnants: [
    { kind: 'ChallengeInstance', name: 'spare', spareOf: 'warm' },
    { kind: 'Pod', name: 'spare-pod', instance: 'spare' },
  ],
  neverServed: [],
};
const [first, second, third, last] = sound.arrivals as [Arrival, Arrival, Arrival, Arrival];

type Lists = Partial<Omit<RunRecord, 'rules'>>;

const plus = ({ changes = [], exchanges = [], arrivals = [], remnants = [] }: Lists): Lists => ({
  changes: [...sound.changes, ...changes],
  exchanges: [...sound.exchanges, ...exchanges],
  arrivals: [...sound.arrivals, ...arrivals],
  remnants: [...sound.remnants, ...remnants],
});

/** More instances, each of which lives for one revision from `version` on. */
const guests = (version: number, ...all: Partial<InstanceFacts>[]): Lists =>
  plus({
    changes: all.flatMap((facts, index) => [
      instance(version, `guest-${index}`, facts),
      instance(version + 1, `guest-${index}`, { ...facts, deleting: true }),
    ]),
    arrivals: all.flatMap(({ team }, index) => story(`guest-${index}`, ['creating', 'deleted'], team)),
  });

it.each<[string, Lists]>([
  ['a sound run', {}],
  ['a late duplicate', plus({ arrivals: [second] })],
  ['a refused delivery that is repeated', { arrivals: [first, { ...second, accepted: false }, second, third, last] }],
  ['a team at its quota', guests(25, { template: 'solo' })],
  ['a new start after the old one has ended', guests(55, {})],
  ["another team's instance", guests(25, { team: 'blue' })],
  ['teammates with a copy each', guests(55, { template: 'solo' }, { template: 'solo', player: 'two' })],
  ['a start that was never admitted', plus({ changes: [instance(25, 'b', { sequence: 0 })] })],
  ['a place that is taken once it is free', plus({ changes: [workload(61, 'b')] })],
  ['outages and refusals', plus({ exchanges: [exchange('reset', 503), exchange('get', 0), exchange('extend', 409)] })],
])('accepts %s', (_, doctored) => {
  expect(check({ ...sound, ...doctored })).toEqual([]);
});

const ending = (kinds: string[]): Lists => ({ arrivals: story('a', kinds) });

it.each<[string, Finding['breach'], Lists]>([
  ['a missing last event', 'lost event', { arrivals: [first, second, third] }],
  [
    'an event that was never accepted',
    'lost event',
    { arrivals: [{ ...first, accepted: false }, second, third, last] },
  ],
  ['an untold phase', 'lost event', ending(['pending', 'running', 'reset', 'expired'])],
  ['an untold extension', 'lost event', plus({ changes: [instance(21, 'a', { extensions: 1 })] })],
  ['an untold reset', 'lost event', plus({ changes: [instance(21, 'a', { resets: 2 })] })],
  ['a start that left no trace', 'lost event', plus({ exchanges: [exchange('start', 201, { name: 'b' })] })],
  ['swapped events', 'event out of order', { arrivals: [first, third, second, last] }],
  ['an early attempt', 'event out of order', { arrivals: [{ ...second, accepted: false }, ...sound.arrivals] }],
  ['two endings', 'wrong event', ending(['creating', 'running', 'reset', 'expired', 'deleted'])],
  ['a duplicate that differs', 'wrong event', plus({ arrivals: [{ ...second, time: at(1) }] })],
  ["a spare's event", 'wrong event', { arrivals: [{ ...first, team: null }, second, third, last] }],
  ['a child with no instance', 'orphan', plus({ remnants: [{ kind: 'Service', name: 's', instance: 'a' }] })],
  ['a ledger that stays', 'orphan', plus({ remnants: [{ kind: 'Lease', name: 'team-1' }] })],
  ['an instance that stays', 'stuck', plus({ remnants: [{ kind: 'ChallengeInstance', name: 'a' }] })],
  ['an empty pool', 'stuck', { remnants: [] }],
  ['a player who waits in vain', 'stuck', { neverServed: ['a'] }],
  ['a failed start', 'stuck', plus({ arrivals: story('b', ['failed', 'deleted']) })],
  ['one revision over the quota', 'quota breach', guests(25, { template: 'solo' }, { template: 'warm' })],
  ["a teammate's second copy", 'duplicate instance', guests(25, { player: 'two' })],
  ["a player's second copy", 'duplicate instance', guests(55, { template: 'solo' }, { template: 'solo' })],
  ['a Deployment before the last pod has gone', 'cap breach', plus({ changes: [workload(59, 'b', 'deployment')] })],
  ['a change of owner', 'two owners', plus({ changes: [instance(21, 'a', { player: 'two' })] })],
  ['a reply to another team', 'two owners', plus({ exchanges: [exchange('get', 200, { team: 'blue' })] })],
  ['a spare that is new twice', 'two owners', plus({ exchanges: [exchange('start', 201)] })],
  ['a pod before the policy', 'unfenced pod', plus({ changes: [workload(9, 'a')] })],
  ['a moment without the policy', 'unfenced pod', plus({ changes: [policy(35, { gone: true }), policy(36)] })],
  ['a policy that was opened', 'unfenced pod', plus({ changes: [policy(35, { deniesAll: false })] })],
  ['a 500', 'wrong reply', plus({ exchanges: [exchange('get', 500)] })],
  ['a 401 during an outage', 'wrong reply', plus({ exchanges: [exchange('start', 401, { name: undefined })] })],
  ['a 404 for a live instance', 'wrong reply', plus({ exchanges: [exchange('get', 404)] })],
  ['a forgotten reset', 'wrong reply', plus({ exchanges: [exchange('reset', 200)] })],
  ['a reset that nobody asked for', 'wrong reply', { exchanges: [exchange('start', 201)] }],
  ['a forgotten extension', 'wrong reply', plus({ exchanges: [exchange('extend', 200, { expiresAt: at(41) })] })],
  ['a forgotten stop', 'wrong reply', plus({ exchanges: [exchange('stop', 204)] })],
  ['an unasked deletion', 'wrong reply', ending(['creating', 'running', 'reset', 'deleted'])],
])('reports %s: %s', (_, breach, doctored) => {
  expect(check({ ...sound, ...doctored }).map((finding) => finding.breach)).toContain(breach);
});

it("counts an instance's Deployment and pod as one workload", () => {
  expect(peakWorkloads([...sound.changes, workload(25, 'a', 'deployment'), workload(35, 'b')], 'web')).toBe(2);
});

it('imports nothing from outside its folder', () => {
  const sources = readdirSync(__dirname).filter((file) => !file.endsWith('.spec.ts'));
  const imports = sources.flatMap((file) => readFileSync(join(__dirname, file), 'utf8').match(/ from '.*';/g) ?? []);
  expect(imports).not.toEqual([]);
  expect(imports.filter((line) => !line.startsWith(" from './"))).toEqual([]);
});
