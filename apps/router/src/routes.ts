import type { Protocol } from '@kimo/crd';
import { durationMs } from '@kimo/primitives';
import type { RoutedInstance } from './routed-instance';

/** One port of one instance. */
export interface Route {
  readonly instance: RoutedInstance;
  readonly port: { readonly name: string; readonly protocol: Protocol; readonly containerPort: number };
  readonly container: string;
  readonly serviceAddress: string;
  readonly startTimeoutMs: number;
}

/** What a client names a route by. A host name's case, and a final dot, mean nothing. */
export function hostKey(host: string): string {
  return `host ${(host.endsWith('.') ? host.slice(0, -1) : host).toLowerCase()}`;
}

export function ticketKey(ticket: string): string {
  return `ticket ${ticket.toLowerCase()}`;
}

/** The routes of an instance, by key. A spare has routes, so that its claim can be confirmed by a read. */
export function routesOf(instance: RoutedInstance): [key: string, route: Route][] {
  const { routing, endpoints } = instance.status;
  if (!routing || instance.access === 'closed') return [];
  return routing.ports.flatMap(({ name, container, containerPort, serviceAddress }) => {
    const { protocol, host = '', ticket } = endpoints.find((endpoint) => endpoint.name === name) ?? {};
    const key = protocol === 'http' || protocol === 'tls' ? hostKey(host) : ticket && ticketKey(ticket);
    if (!protocol || !key) return [];
    const port = { name, protocol, containerPort };
    return [[key, { instance, port, container, serviceAddress, startTimeoutMs: durationMs(routing.startTimeout) }]];
  });
}
