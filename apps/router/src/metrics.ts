import { Counter, Gauge } from 'prom-client';

export const DROP_REASONS = [
  'unknown_name',
  'malformed',
  'too_large',
  'timeout',
  'tls',
  'too_many_unrouted',
  'too_many_connections',
  'start_timeout',
  'stalled',
  'half_closed',
  'drain_timeout',
] as const;
export type DropReason = (typeof DROP_REASONS)[number];

/** A counter with one label, for the data path: counting is an addition to `counts`, which a scrape collects. */
function countsBy<Value extends string>(
  name: string,
  help: string,
  label: string,
  values: readonly Value[],
): Record<Value, number> {
  const counts = Object.fromEntries(values.map((value) => [value, 0])) as Record<Value, number>;
  new Counter({
    name,
    help,
    labelNames: [label],
    collect() {
      this.reset();
      for (const value of values) this.inc({ [label]: value }, counts[value]);
    },
  });
  return counts;
}

export const accepted = countsBy('kimo_router_accepted_total', 'Connections accepted from clients.', 'listener', [
  'http',
  'https',
  'tcp',
]);
export const dropped = countsBy(
  'kimo_router_dropped_total',
  'Connections that the router refused or ended.',
  'reason',
  DROP_REASONS,
);
export const podConnections = countsBy(
  'kimo_router_pod_connections_total',
  "Connections opened to an instance, at a pod's address or through its Service.",
  'via',
  ['pod', 'service'],
);
export const relayedBytes = countsBy('kimo_router_bytes_total', 'Bytes copied to and from instances.', 'direction', [
  'in',
  'out',
]);
export const confirmingReads = countsBy(
  'kimo_router_confirming_reads_total',
  'Reads of the API server that checked what the watch had reported.',
  'result',
  ['answered', 'failed'],
);

export const currentConnections = new Gauge({
  name: 'kimo_router_connections',
  help: 'Connections from clients, counted once a second.',
  labelNames: ['state'],
});
export const certificateExpiry = new Gauge({
  name: 'kimo_router_certificate_expiry_timestamp_seconds',
  help: 'When the certificate in use expires, or 0 if there is none.',
});
