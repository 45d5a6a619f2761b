import { INGRESSES, type ResourceType, type Route } from '@kimo/kube';
import type { ExposureKind, RouteBackend, RoutingSettings } from './exposure-kind';
import { ingressProbeTarget } from './ingress-probe-target';

function buildSpec({ host, service, port }: RouteBackend, { ingressClass, https, tlsSecret }: RoutingSettings): object {
  const backend = { service: { name: service, port: { number: port } } };
  return {
    ingressClassName: ingressClass,
    // With no Secret named, the ingress controller serves its default certificate.
    tls: https ? [{ hosts: [host], secretName: tlsSecret }] : undefined,
    rules: [{ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
  };
}

/** Each `http` port gets an Ingress. */
export const ingressExposure: ExposureKind = {
  name: 'ingress',
  requiredSettings: ['KIMO_DOMAIN'],
  routeKinds: [{ protocol: 'http', resource: INGRESSES as ResourceType<Route>, buildSpec }],
  routedProbeTarget: ingressProbeTarget,
};
