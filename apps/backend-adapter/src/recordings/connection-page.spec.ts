import type { ConnectionBatch, ConnectionRecord } from '@kimo/bus';
import { connectionPage, CONNECTIONS_PER_PAGE } from './connection-page';

const LONGEST_ADDRESS = '2001:0db8:aaaa:bbbb:cccc:dddd:eeee:ffff';

function aRecord(number: number, openedAt: number, closedAt: number | null = openedAt): ConnectionRecord {
  return [number, 'a-port-named-15', LONGEST_ADDRESS, openedAt, closedAt, 2 ** 40, 2 ** 40];
}

function aBatch(writer: string, seen: number, connections: ConnectionRecord[], captureBytes = 0): ConnectionBatch {
  return { writer, totals: { connections: seen, captureBytes }, connections };
}

it('lists each connection of two replicas once, in its last state, by the time of opening', () => {
  const { items, next, dropped } = connectionPage(
    [
      aBatch('a', 1, [aRecord(1, 900, null)]),
      aBatch('b', 1, [aRecord(1, 1_000, null)]),
      aBatch('a', 1, [aRecord(1, 900, 5_000)]),
    ],
    0,
  );

  expect(items.map(({ openedAt, closedAt }) => [openedAt, closedAt])).toEqual([
    ['1970-01-01T00:00:00.900Z', '1970-01-01T00:00:05.000Z'],
    ['1970-01-01T00:00:01.000Z', null],
  ]);
  expect({ next, dropped }).toEqual({ next: null, dropped: { connections: 0, captureBytes: 0 } });
});

it('counts what the router saw and the streams do not hold', () => {
  const batches = [aBatch('a', 5, [aRecord(5, 1)], 100), aBatch('a', 9, [], 300), aBatch('b', 2, [aRecord(2, 1)], 50)];
  expect(connectionPage(batches, 120).dropped).toEqual({ connections: 9, captureBytes: 230 });
});

it('pages through connections of one instant, with pages that fit in a NATS message', () => {
  const count = CONNECTIONS_PER_PAGE + 1;
  const batches = [
    aBatch(
      'a',
      count,
      Array.from({ length: count }, (_, index) => aRecord(index + 1, 1)),
    ),
  ];
  const first = connectionPage(batches, 0);
  const second = connectionPage(batches, 0, first.next ?? undefined);

  expect([first.items.length, second.items.length, second.next]).toEqual([CONNECTIONS_PER_PAGE, 1, null]);
  expect(JSON.stringify(first).length).toBeLessThan(1_000_000);
});
