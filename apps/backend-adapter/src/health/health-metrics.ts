import { Gauge } from 'prom-client';
import type { AdapterHealth, HealthIssueCode } from '@kimo/contracts';

const ADAPTER_ISSUES: readonly HealthIssueCode[] = [
  'storage_unavailable',
  'storage_full',
  'storage_low',
  'stream_missing',
  'stream_at_limit',
  'outbox_stuck',
  'delivery_failing',
  'delivery_slow',
  'events_set_aside',
  'ctfd_token_failing',
];

const issueSince = new Gauge({
  name: 'kimo_health_issue_since_seconds',
  help: 'The Unix time at which a health issue began, or 0 while there is none.',
  labelNames: ['code', 'cause'],
});
const deliveryBacklog = new Gauge({
  name: 'kimo_delivery_backlog',
  help: 'Events that the platform has not taken yet, in the log and in outboxes.',
});
const outboxBacklog = new Gauge({
  name: 'kimo_outbox_backlog',
  help: "Events in instances' statuses that are not in the event log yet.",
});
const usedBytes = new Gauge({
  name: 'kimo_storage_used_bytes',
  help: 'What a JetStream stream holds on each NATS server.',
  labelNames: ['stream'],
});
const capacityBytes = new Gauge({
  name: 'kimo_storage_capacity_bytes',
  help: 'What JetStream may hold on each NATS server.',
});

/** A figure that could not be read keeps its last value. */
export function recordHealthMetrics({ issues, storage, backlog }: AdapterHealth): void {
  issueSince.reset();
  for (const code of ADAPTER_ISSUES) {
    const issue = issues.find((each) => each.code === code);
    issueSince.set({ code, cause: issue?.cause ?? '' }, issue ? Date.parse(issue.since) / 1_000 : 0);
  }
  if (backlog) {
    deliveryBacklog.set(backlog.inLog + backlog.inOutboxes);
    outboxBacklog.set(backlog.inOutboxes);
  }
  if (storage) {
    usedBytes.reset();
    for (const { name, bytes } of storage.streams) usedBytes.set({ stream: name }, bytes);
    capacityBytes.set(storage.capacityBytes);
  }
}
