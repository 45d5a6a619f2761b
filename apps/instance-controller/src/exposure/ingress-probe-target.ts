import type { Endpoint } from '@kimo/crd';
import type { ProbeTarget } from '../reachability/probe-endpoint';
import type { RoutingSettings } from './exposure-kind';

/** Probes an endpoint through an ingress controller or a Gateway, which picks the route by Host header or SNI. */
export function ingressProbeTarget(
  { protocol, host, port, url }: Endpoint,
  path: string,
  { ingressAddress }: RoutingSettings,
): ProbeTarget {
  const routed = { host, path, tls: !url.startsWith('http:'), speaksHttp: protocol === 'http' };
  return { address: ingressAddress ?? host, port, routed };
}
