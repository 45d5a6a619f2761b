import type { InstanceEvent } from '@kimo/backend';
import type { EventKind } from '@kimo/crd';
import { isTerminal } from '@kimo/domain';

/** The times in an instance's life that the activity report needs, in epoch milliseconds. */
export interface InstanceTimeline {
  readonly requestedAt: number;
  readonly startedAt?: number;
  readonly endedAt?: number;
  readonly failedAt?: number;
}

const FAILED_EVENT_TYPE: `io.kimo.instance.${EventKind}` = 'io.kimo.instance.failed';

/** Every event carries the request and start times, so the result is right even if earlier events have aged out. */
export function updateTimeline(
  timeline: InstanceTimeline | undefined,
  { type, time, data }: InstanceEvent,
): InstanceTimeline {
  const at = Date.parse(time);
  return {
    requestedAt: Date.parse(data.createdAt),
    startedAt: data.startedAt ? Date.parse(data.startedAt) : undefined,
    endedAt: timeline?.endedAt ?? (isTerminal(data.phase) ? at : undefined),
    failedAt: timeline?.failedAt ?? (type === FAILED_EVENT_TYPE ? at : undefined),
  };
}
