import {
  type ChallengeInstance,
  type EventKind,
  type InstanceView,
  instanceView,
  type RecordedEvent,
  type ViewContext,
} from '@kimo/api';

/** A CloudEvent 1.0. */
export interface InstanceEvent {
  readonly specversion: '1.0';
  /** `<instance UID>-<sequence>`. A duplicate has the same id. */
  readonly id: string;
  readonly source: string;
  readonly type: `io.kimo.instance.${EventKind}`;
  /** The instance's name. */
  readonly subject: string;
  readonly time: string;
  readonly datacontenttype: 'application/json';
  readonly data: InstanceView & { readonly sequence: number };
}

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
    id: `${metadata.uid}-${sequence}`,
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

export function isLastEvent({ type }: InstanceEvent): boolean {
  return type === 'io.kimo.instance.expired' || type === 'io.kimo.instance.deleted';
}
