import { anEvent } from '@kimo/testing';
import { decideRetry } from '../delivery/retry-policy';
import { findDeliveryIssues } from './delivery-issues';
import { findStorageIssues, type StorageFacts } from './storage-issues';

const codesOf = (issues: readonly { code: string }[]): string[] => issues.map(({ code }) => code);

describe('storage', () => {
  const factsOf = (
    usedBytes: number,
    more: Partial<StorageFacts> = {},
    stream = { name: 'LOGS', bytes: 1, maxBytes: 10 },
  ): StorageFacts => ({
    usage: { usedBytes, capacityBytes: 100, streams: [stream] },
    cappedStreams: ['LOGS'],
    cappedStreamErrors: new Map(),
    ...more,
  });
  const timeout = { isFull: false, error: 'TIMEOUT' };

  it.each([
    ['with room', factsOf(79), []],
    ['at 80%', factsOf(80), ['storage_low']],
    [
      'refusing writes long before the stated size',
      factsOf(5, { writeFailure: { isFull: true, error: '' } }),
      ['storage_full'],
    ],
    ['silent when full, as a NATS cluster is', factsOf(100, { writeFailure: timeout }), ['storage_full']],
    ['silent with room', factsOf(50, { writeFailure: timeout }), ['storage_unavailable']],
    [
      'with a capped stream at its limit',
      factsOf(50, {}, { name: 'LOGS', bytes: 10, maxBytes: 10 }),
      ['stream_at_limit'],
    ],
    ['with a limit on the event log', factsOf(50, {}, { name: 'EVENTS', bytes: 9, maxBytes: 10 }), ['storage_low']],
    ['without a capped stream', factsOf(5, { cappedStreamErrors: new Map([['LOGS', 'no room']]) }), ['stream_missing']],
  ])('%s', (_case, facts, codes) => {
    expect(codesOf(findStorageIssues(facts, 0))).toEqual(codes);
  });
});

describe('delivery', () => {
  const event = anEvent('web', 1);
  const time = Date.parse(event.time);

  it("is failing from the first of three failures, and keeps a backend's own words from the public", () => {
    let cursor = { done: 0 };
    const issuesAfterEach = [1_000, 2_000, 3_000].map((afterMs) => {
      const decision = decideRetry(cursor, new Error('https://ctf.internal/?key=1 is down'), time + afterMs);
      if (decision.action === 'retry') cursor = decision.cursor;
      return findDeliveryIssues({ event, cursor, waiting: 1 }, 0, time + afterMs);
    });
    const since = new Date(time + 1_000).toISOString();
    const issue = { since, cause: 'the backend reported an error', detail: expect.stringContaining('ctf.internal') };
    expect(issuesAfterEach).toMatchObject([[], [], [issue]]);
  });

  it('is slow once the oldest event has waited a minute, unless that event is done', () => {
    const issuesAt = (afterMs: number, done: number): string[] =>
      codesOf(findDeliveryIssues({ event, cursor: { done }, waiting: 1 }, 0, time + afterMs));
    expect([issuesAt(59_999, 0), issuesAt(60_000, 0), issuesAt(60_000, 1)]).toEqual([[], ['delivery_slow'], []]);
  });
});
