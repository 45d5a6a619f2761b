import { isIPv6 } from 'node:net';
import type { ChallengeInstance, Endpoint } from '@kimo/crd';
import { hasFixedAddresses, hostLabel, type ResolvedPort, ticketOf } from '@kimo/domain';
import type { RoutingSettings } from '../exposure/exposure-kind';
import { type ExposedPort, exposedPortsOf } from './exposed-ports';
import type { WorkloadInputs } from './workload-inputs';

export function routedHost(instance: ChallengeInstance, port: ResolvedPort, { domain }: RoutingSettings): string {
  const fixed = hasFixedAddresses(instance) ? port.hostname : undefined;
  return fixed?.includes('.')
    ? fixed
    : `${fixed ?? hostLabel(instance, instance.spec.templateRef, port.name)}.${domain}`;
}

function buildEndpoint({ name, protocol }: ResolvedPort, scheme: string, host: string, port: number): Endpoint {
  const isDefaultPort = (scheme === 'http' && port === 80) || (scheme === 'https' && port === 443);
  const url = `${scheme}://${isIPv6(host) ? `[${host}]` : host}${isDefaultPort ? '' : `:${port}`}`;
  const command = { http: undefined, tcp: 'nc', udp: 'nc -u', tls: 'ncat --ssl' }[protocol];
  return { name, protocol, host, port, url, connect: command ? `${command} ${host} ${port}` : url };
}

/** Platforms show only `connect`, so that command sends the ticket, and then whatever the player types. */
function buildTicketEndpoint(instance: ChallengeInstance, port: ResolvedPort, routing: RoutingSettings): Endpoint {
  const endpoint = buildEndpoint(port, 'tcp', routing.tcpHost ?? `tcp.${routing.domain}`, routing.ports.tcp);
  const ticket = ticketOf(instance, port.name);
  return { ...endpoint, connect: `(echo ${ticket}; cat) | ${endpoint.connect}`, ticket };
}

/** `addressOf` gives the address of a port that is not routed: its NodePort, or its Service if it is internal. */
export function buildEndpoints(
  inputs: WorkloadInputs,
  routing: RoutingSettings,
  addressOf: (port: ExposedPort) => { host: string; port: number },
): Endpoint[] {
  const { instance } = inputs;
  return exposedPortsOf(inputs, routing.exposure.name).map((port) => {
    if (port.access === 'internal') {
      const protocol = port.protocol === 'tls' ? 'tcp' : port.protocol;
      const service = addressOf(port);
      return buildEndpoint({ ...port, protocol }, protocol, service.host, service.port);
    }
    if (port.access === 'routed') {
      if (port.protocol === 'tcp') return buildTicketEndpoint(instance, port, routing);
      const scheme = port.protocol === 'tls' ? 'tls' : routing.https ? 'https' : 'http';
      return buildEndpoint(port, scheme, routedHost(instance, port, routing), routing.ports[scheme]);
    }
    const node = addressOf(port);
    const fixed = hasFixedAddresses(instance) && port.hostname;
    const hasFixedHost = fixed && (fixed.includes('.') || routing.domain);
    return buildEndpoint(
      port,
      port.protocol,
      hasFixedHost ? routedHost(instance, port, routing) : node.host,
      node.port,
    );
  });
}
