import type { ExposureKind } from './exposure-kind';

/**
 * KIMO's own router reads an instance's status, so it needs no route object. It connects to the pod and holds a
 * connection until the pod is ready, so there is no proxy to wait for, and nothing to probe.
 */
export const routerExposure: ExposureKind = {
  name: 'router',
  requiredSettings: ['KIMO_DOMAIN'],
  routeKinds: [],
  routedProbeTarget: () => undefined,
};
