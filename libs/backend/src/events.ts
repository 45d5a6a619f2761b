import type { InstanceEvent } from '@kimo/contracts';
import type { ChallengeInstance, RecordedEvent } from '@kimo/crd';
import { instanceView, originalUidOf, type ViewContext } from '@kimo/domain';

export type { InstanceEvent };

/** Builds the CloudEvent for an entry of `status.events`, showing the instance as it was when the entry was recorded. */
export function instanceEvent(
  instance: ChallengeInstance,
  recorded: RecordedEvent,
  context: ViewContext,
): InstanceEvent {
  const { metadata, status } = instance;
  const { kind, sequence, time, ...atTheTime } = recorded;
  const view = instanceView({ ...instance, status: { ...atTheTime, endpoints: status?.endpoints } }, context);
  return {
    specversion: '1.0',
    id: `${originalUidOf(instance)}-${sequence}`,
    source: `/kimo/${metadata.namespace}`,
    type: `io.kimo.instance.${kind}`,
    subject: metadata.name,
    time,
    datacontenttype: 'application/json',
    data: { ...view, sequence },
  };
}

export function instanceUidOf({ id }: InstanceEvent): string {
  return id.slice(0, id.lastIndexOf('-'));
}

/** Whether the instance can have no further event after this event. */
export function isLastEvent({ type }: InstanceEvent): boolean {
  return type === 'io.kimo.instance.expired' || type === 'io.kimo.instance.deleted';
}
