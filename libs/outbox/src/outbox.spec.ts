import { Test } from '@nestjs/testing';
import type { InstanceEvent } from '@kimo/backend';
import { BusClient, EventLog, EventLogConfig, KeyValueBuckets } from '@kimo/bus';
import type { ChallengeInstance, EventKind } from '@kimo/crd';
import { toTimestamp } from '@kimo/primitives';
import { Clock } from '@kimo/service';
import { anInstance } from '@kimo/testing';
import { FlagRecorder } from './flag-recorder';
import { Outbox } from './outbox';

const T0 = Date.parse('2030-01-01T10:00:00Z');
const RETENTION_MS = 600_000;
const CONTEXT = { outdated: false };

let now: number;
let log: InstanceEvent[];
let recordFlag: jest.Mock;

beforeEach(() => {
  [now, log, recordFlag] = [T0, [], jest.fn()];
});

/** One process's outbox, over a shared log that holds one instance's events. */
async function createOutbox(): Promise<Outbox> {
  const append = async ({ event, after }: { event: InstanceEvent; after: number }) =>
    after === log.length ? log.push(event) : undefined;
  const latestOfInstance = async () => (log.length > 0 ? { event: log.at(-1), position: log.length } : undefined);
  const module = await Test.createTestingModule({
    providers: [
      FlagRecorder,
      Outbox,
      { provide: BusClient, useValue: { append } },
      { provide: Clock, useValue: { now: () => now } },
      { provide: EventLog, useValue: { latestOfInstance } },
      { provide: EventLogConfig, useValue: { retentionMs: RETENTION_MS } },
      { provide: KeyValueBuckets, useValue: { flags: { record: recordFlag } } },
    ],
  }).compile();
  return module.get(Outbox);
}

/** The events are one second apart, from T0. */
function withEvents(kinds: EventKind[], ...digests: string[]): ChallengeInstance {
  const events = kinds.map((kind, index) => ({
    kind,
    sequence: index + 1,
    time: toTimestamp(T0 + index * 1_000),
    phase: 'Running' as const,
  }));
  const issuedFlags = digests.map((digest) => ({ digest, issuedAt: toTimestamp(T0), uniqueTo: 'team' as const }));
  const startedAt = events.find(({ kind }) => kind === 'running')?.time;
  return anInstance({ status: { events, sequence: events.length, startedAt, issuedFlags } });
}

const loggedSequences = (): number[] => log.map(({ data }) => data.sequence);

it('publishes each event once and in order', async () => {
  const outbox = await createOutbox();
  const instance = withEvents(['pending', 'creating', 'running']);
  await outbox.flush(withEvents(['pending']), CONTEXT);
  expect(outbox.isFlushed(instance)).toBe(false);

  await outbox.flush(instance, CONTEXT);
  await outbox.flush(instance, CONTEXT);

  expect(loggedSequences()).toEqual([1, 2, 3]);
  expect(outbox.isFlushed(instance)).toBe(true);
});

it('continues after the events that another publisher has stored', async () => {
  await (await createOutbox()).flush(withEvents(['pending', 'creating']), CONTEXT);
  await (await createOutbox()).flush(withEvents(['pending', 'creating', 'running']), CONTEXT);
  expect(loggedSequences()).toEqual([1, 2, 3]);
});

it('stores nothing twice when two publishers race', async () => {
  const outboxes = [await createOutbox(), await createOutbox()];
  const instance = withEvents(['pending', 'creating', 'running']);
  await Promise.all(outboxes.map((outbox) => outbox.flush(instance, CONTEXT)));
  expect(loggedSequences()).toEqual([1, 2, 3]);
  expect(outboxes.map((outbox) => outbox.published(instance))).toEqual([3, 3]);
});

it("skips events that are older than the log's retention, but not their flag", async () => {
  now = T0 + 1_000 + RETENTION_MS;
  await (await createOutbox()).flush(withEvents(['running', 'extended'], 'digest'), CONTEXT);
  expect(loggedSequences()).toEqual([2]);
  expect(recordFlag).toHaveBeenCalledTimes(1);
});

it("records the flag's owner before the running event, and again before the last event", async () => {
  const logLengths: number[] = [];
  recordFlag.mockImplementation(() => logLengths.push(log.length));
  const outbox = await createOutbox();
  const kinds: EventKind[] = ['creating', 'running', 'expiring', 'expired'];
  for (const count of [1, 2, 3, 4]) await outbox.flush(withEvents(kinds.slice(0, count), 'digest'), CONTEXT);
  expect(logLengths).toEqual([1, 3]);
  const owner = { template: 'web', instance: 'web-1', team: 'red', player: null, issuedAt: toTimestamp(T0) };
  expect(recordFlag).toHaveBeenLastCalledWith('digest', expect.objectContaining(owner));
});

it('records a new flag that comes with no event', async () => {
  const outbox = await createOutbox();
  await outbox.flush(withEvents(['running'], 'first'), CONTEXT);
  const changed = withEvents(['running'], 'first', 'second');
  expect(outbox.isFlushed(changed)).toBe(false);
  await outbox.flush(changed, CONTEXT);
  expect(recordFlag.mock.calls.map(([digest]: string[]) => digest)).toEqual(['first', 'second']);
  expect(outbox.isFlushed(changed)).toBe(true);
});

it('holds back the running event until its flag is recorded', async () => {
  const outbox = await createOutbox();
  const instance = withEvents(['creating', 'running'], 'digest');
  await outbox.flush(withEvents(['creating'], 'digest'), CONTEXT);
  recordFlag.mockRejectedValueOnce(new Error('NATS is down'));
  await expect(outbox.flush(instance, CONTEXT)).rejects.toThrow('NATS is down');
  expect(loggedSequences()).toEqual([1]);

  await outbox.flush(instance, CONTEXT);
  expect(loggedSequences()).toEqual([1, 2]);
});
