import type { Pod } from '@kimo/kube';
import { simulatedStatus } from './pod-status';
import { PodAddresses } from './simulated-nodes';

const aPod = (image: string, initImage: string): Pod =>
  ({
    metadata: {},
    spec: { containers: [{ name: 'main', image }], initContainers: [{ name: 'init', image: initImage }] },
  }) as Pod;

describe('simulatedStatus', () => {
  it.each([
    ['web', 'web', 'Running'],
    ['missing', 'web', 'Pending'],
    ['web', 'missing', 'Pending'],
  ])('settles a pod of %s after %s as %s in one write', (image, initImage, phase) => {
    const pod = aPod(image, initImage);
    const status = simulatedStatus(pod, '10.244.0.1', 'earlier');
    expect(status.phase).toBe(phase);
    expect(simulatedStatus({ ...pod, status }, '10.244.0.1', 'later')).toEqual(status);
  });

  it('keeps the condition that an eviction sets before it deletes the pod', () => {
    const disruption = { type: 'DisruptionTarget', status: 'True', reason: 'EvictionByEvictionAPI' };
    const pod = { ...aPod('web', 'web'), status: { conditions: [disruption] } };
    expect(simulatedStatus(pod, '10.244.0.1', 'now').conditions).toContainEqual(disruption);
  });
});

describe('PodAddresses', () => {
  it('comes round to released addresses only', () => {
    const addresses = new PodAddresses();
    const all = Array.from({ length: 65_534 }, (_, i) => addresses.allocate(String(i)));
    expect(new Set(all).size).toBe(all.length);
    expect(() => addresses.allocate('more')).toThrow('is full');
    addresses.release('300');
    expect(addresses.allocate('more')).toBe(all[300]);
  });
});
