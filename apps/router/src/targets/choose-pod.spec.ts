import type { RoutedPod } from '../routed-pod';
import type { Route } from '../routes';
import { choosePod } from './choose-pod';

const metadata = { name: 'a', uid: 'a', resourceVersion: '1', creationTimestamp: '' };

function chosen(pods: Partial<RoutedPod>[], { isUnhealthy = false, random = 0 } = {}): string | undefined {
  const route: Route = {
    instance: {
      metadata,
      spec: { templateRef: 'web', resetCount: 1 },
      access: 'owner',
      status: { endpoints: [], isUnhealthy },
    },
    port: { name: 'http', protocol: 'http', containerPort: 80 },
    container: 'main',
    serviceAddress: 'service',
    startTimeoutMs: 1,
  };
  const ready = { metadata, container: 'main', reset: 1, isEnding: false, isReady: true, isStarting: false };
  return choosePod(
    route,
    pods.map((pod) => ({ ...ready, address: 'pod', ...pod })),
    random,
  )?.address;
}

it.each<[string, Partial<RoutedPod>[], string | undefined]>([
  ['a ready pod', [{}], 'pod'],
  ['no pod that is ending', [{ isEnding: true }], undefined],
  ['no pod from before a reset', [{ reset: 0 }], undefined],
  ['a pod of a reset that the cache has yet to see', [{ reset: 2 }], 'pod'],
  ["no other container's pod", [{ container: 'db' }], undefined],
  ['no pod that is not ready', [{ isReady: false, tcpProbePort: 81 }], undefined],
  ['a pod whose probe would only connect to this port', [{ isReady: false, tcpProbePort: 80 }], 'pod'],
  ['a ready pod before any other', [{ isReady: false, tcpProbePort: 80, address: 'other' }, {}], 'pod'],
  ['no pod while a companion starts', [{}, { container: 'db', isReady: false, isStarting: true }], undefined],
  ['a pod whose companion has crashed', [{}, { container: 'db', isReady: false }], 'pod'],
])('chooses %s', (_, pods, address) => expect(chosen(pods)).toBe(address));

it('tries the pod of an unhealthy instance', () => {
  const pods = [{ isReady: false }, { container: 'db', isReady: false, isStarting: true }];
  expect(chosen(pods, { isUnhealthy: true })).toBe('pod');
});

it("spreads connections over a shared instance's pods", () => {
  expect([0, 0.99].map((random) => chosen([{ address: 'a' }, { address: 'b' }], { random }))).toEqual(['a', 'b']);
});
