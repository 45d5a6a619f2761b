import { KubeError } from '@kimo/kube';
import { Clock, type InformerFactory, Logger } from '@kimo/service';
import { anInstance } from '@kimo/testing';
import { type ConnectionInfo, ConnectionObservers } from '../connection-observer';
import type { RouteTable } from '../route-table';
import { type RoutedInstance, toRoutedInstance } from '../routed-instance';
import { ActivityReporter } from './activity-reporter.service';

const anInstanceWith = (idleTimeout: string | undefined, asleep?: boolean): RoutedInstance =>
  toRoutedInstance(anInstance({ status: { asleep, routing: { ports: [], startTimeout: '1m', idleTimeout } } }));

let instance: RoutedInstance | undefined;
let reporter: ActivityReporter;
let patch: jest.Mock;

/** Returns the function that closes the connection. */
function connect(): () => void {
  const listener = reporter.connectionWanted({ instance } as ConnectionInfo);
  return () => listener.closed({ bytesIn: 0, bytesOut: 0 });
}

async function renewalsAfter(seconds: number): Promise<number> {
  await jest.advanceTimersByTimeAsync(seconds * 1_000);
  return patch.mock.calls.length;
}

beforeEach(() => {
  jest.useFakeTimers();
  instance = anInstanceWith('40s');
  patch = jest.fn(async () => ({}));
  const table = { instances: { get: () => instance } } as unknown as RouteTable;
  const informers = { client: { json: patch }, api: () => ({ pathOf: () => '' }) } as unknown as InformerFactory;
  reporter = new ActivityReporter(
    new ConnectionObservers(),
    table,
    informers,
    new Clock(),
    new Logger('router', 'error'),
  );
  reporter.onModuleInit();
});

afterEach(() => jest.useRealTimers());

it('renews at once, four times in an idleTimeout, and once after the last connection', async () => {
  const close = connect();
  expect([await renewalsAfter(0), await renewalsAfter(40)]).toEqual([1, 5]);
  close();
  expect([await renewalsAfter(10), await renewalsAfter(100)]).toEqual([6, 6]);
});

it('writes no more often for a flood of connections', async () => {
  for (let connections = 0; connections < 900; connections++) {
    connect()();
    await renewalsAfter(0.01);
  }
  expect(patch).toHaveBeenCalledTimes(1);
});

it('renews without delay when the instance falls asleep under an open connection', async () => {
  connect();
  await renewalsAfter(1);
  instance = anInstanceWith('40s', true);
  expect(await renewalsAfter(0.25)).toBe(2);
});

it('tries again to report a connection that has closed', async () => {
  patch.mockRejectedValue(new KubeError(503, 'ServiceUnavailable', 'away'));
  connect()();
  expect(await renewalsAfter(10)).toBe(2);
  patch.mockResolvedValue({});
  expect(await renewalsAfter(100)).toBe(3);
});

it('reports the last connections when the replica stops', async () => {
  const close = connect();
  await renewalsAfter(1);
  close();
  await reporter.beforeApplicationShutdown();
  expect(patch).toHaveBeenCalledTimes(2);
});

it('writes only while the instance exists and has an idleTimeout', async () => {
  instance = anInstanceWith(undefined);
  connect();
  expect(await renewalsAfter(100)).toBe(0);
  instance = anInstanceWith('40s');
  expect(await renewalsAfter(1)).toBe(1);
  instance = undefined;
  expect(await renewalsAfter(100)).toBe(1);
});
