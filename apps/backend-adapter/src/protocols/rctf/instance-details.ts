import type { PlatformInstanceView } from '@kimo/bus';
import type { Endpoint, Phase } from '@kimo/crd';

type RctfStatus = 'stopped' | 'starting' | 'running' | 'errored';

interface RctfEndpoint {
  readonly kind: 'tcp' | 'tcp-ssl' | 'http' | 'https' | 'raw';
  readonly host: string;
  readonly port: number;
  readonly title: string;
  readonly text?: string;
  readonly bypassExpose: true;
}

export interface InstanceDetails {
  readonly kind: 'instancerInstanceDetails';
  readonly status: RctfStatus;
  readonly timeLeftMilliseconds: number | null;
  readonly endpoints: RctfEndpoint[] | null;
}

// An instance that is being removed is shown as stopped, because it does not block a new start.
const STATUS_OF: Readonly<Record<Phase, RctfStatus>> = {
  Pending: 'starting',
  Creating: 'starting',
  Running: 'running',
  Expiring: 'running',
  Unhealthy: 'errored',
  Failed: 'errored',
  Expired: 'stopped',
  Terminating: 'stopped',
};

/** Without bypassExpose, rCTF drops an endpoint unless its own `expose` list has a match at the same index. */
function toRctfEndpoint({ name, protocol, host, port, url, connect, ticket }: Endpoint): RctfEndpoint {
  const kinds = { http: url.startsWith('https:') ? 'https' : 'http', tcp: 'tcp', tls: 'tcp-ssl', udp: 'raw' } as const;
  // rCTF shows a tcp endpoint as a plain nc command, which would leave the ticket out.
  const kind = ticket ? 'raw' : kinds[protocol];
  return { kind, host, port, title: name, ...(kind === 'raw' && { text: connect }), bypassExpose: true };
}

export function toInstanceDetails(instance: PlatformInstanceView | undefined, now: number): InstanceDetails {
  const status = instance ? STATUS_OF[instance.phase] : 'stopped';
  const started = instance?.startedAt && status !== 'stopped' && instance.phase !== 'Failed' ? instance : undefined;
  return {
    kind: 'instancerInstanceDetails',
    status,
    timeLeftMilliseconds: started?.expiresAt ? Math.max(0, Date.parse(started.expiresAt) - now) : null,
    endpoints: started?.endpoints.map(toRctfEndpoint) ?? null,
  };
}
