import { HTTP_ROUTES, TLS_ROUTES } from '@kimo/kube';
import type { ExposureKind, RouteBackend, RoutingSettings } from './exposure-kind';
import { ingressProbeTarget } from './ingress-probe-target';

// TLSRoute has been v1 since Gateway API 1.5. Before that, only the experimental channel had it.
const TLS_ROUTE_VERSIONS = ['v1', 'v1alpha3', 'v1alpha2'].map((version) => `gateway.networking.k8s.io/${version}`);

function buildSpec({ host, service, port }: RouteBackend, parentRef: object, rule: object = {}): object {
  return { parentRefs: [parentRef], hostnames: [host], rules: [{ backendRefs: [{ name: service, port }], ...rule }] };
}

function parentRefOf(protocol: 'http' | 'tls', { gateway, listeners }: RoutingSettings): object {
  const sectionName = listeners?.[protocol];
  return { ...gateway, ...(sectionName && { sectionName }) };
}

/** Timeouts are an optional feature of the Gateway API, so a route has one only if the operator asks for it. */
function buildHttpSpec(backend: RouteBackend, routing: RoutingSettings): object {
  const { routeTimeout: request } = routing;
  return buildSpec(backend, parentRefOf('http', routing), request ? { timeouts: { request } } : {});
}

function buildTlsSpec(backend: RouteBackend, routing: RoutingSettings): object {
  return buildSpec(backend, parentRefOf('tls', routing));
}

/** The Gateway API: each `http` port gets an HTTPRoute, and each `tls` port a TLSRoute. */
export const gatewayExposure: ExposureKind = {
  name: 'gateway',
  requiredSettings: ['KIMO_DOMAIN', 'KIMO_GATEWAY'],
  routeKinds: [
    { protocol: 'http', resource: HTTP_ROUTES, buildSpec: buildHttpSpec },
    { protocol: 'tls', resource: TLS_ROUTES, optionalVersions: TLS_ROUTE_VERSIONS, buildSpec: buildTlsSpec },
  ],
  routedProbeTarget: ingressProbeTarget,
};
