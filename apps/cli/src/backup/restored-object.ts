// What a restore writes for an object of a backup. Kubernetes gives each object a new UID, so references to UIDs change.
import type { ChallengeInstance, ChallengeTemplate, InstanceStatus, KubeObject, NewObject } from '@kimo/crd';
import {
  ANNOTATIONS,
  FINALIZER,
  hasRecordedEvents,
  hasStarted,
  instanceSecretName,
  isLiveInstance,
  LABELS,
  nextStatus,
  originalUidAnnotation,
  type Reason,
  RESTORING_LABEL,
} from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { isInstance, isTemplate } from './backup-kinds';

/** The objects that have been restored so far, by the UID that each has in the backup. */
export type Restored = ReadonlyMap<string, KubeObject>;

// An instance may have had more events after the backup. Its sequence skips this many, and one for each second since.
const SEQUENCE_MARGIN = 1_000;

const newUid = (restored: Restored, uid: string): string => restored.get(uid)?.metadata.uid ?? uid;

function withNewUid(values: Record<string, string> = {}, key: string, restored: Restored): Record<string, string> {
  return values[key] ? { ...values, [key]: newUid(restored, values[key]) } : values;
}

/** The name of an instance's own Secret has a digest of the instance's UID, and the number of the instance's reset. */
function restoredName({ metadata: { name, labels } }: KubeObject, restored: Restored): string {
  const oldUid = labels?.[LABELS.instanceUid];
  const owner = oldUid === undefined ? undefined : restored.get(oldUid);
  if (!oldUid || !owner || !isInstance(owner)) return name;
  const hasOwnersSecretName = name === instanceSecretName({ ...owner, metadata: { ...owner.metadata, uid: oldUid } });
  // A Secret from before a reset keeps its name. The instance controller finds it by its label, and takes its flag.
  return hasOwnersSecretName ? instanceSecretName(owner) : name;
}

/** The object to create. A template or an instance is hidden from the services until its label is removed. */
export function draftOf(object: KubeObject, restored: Restored): NewObject<KubeObject> {
  const { labels, annotations, ownerReferences = [] } = object.metadata;
  const isHidden = isTemplate(object) || isInstance(object);
  return {
    ...object,
    metadata: {
      name: restoredName(object, restored),
      labels: { ...withNewUid(labels, LABELS.instanceUid, restored), ...(isHidden && { [RESTORING_LABEL]: 'true' }) },
      annotations: { ...withNewUid(annotations, ANNOTATIONS.templateUid, restored), ...originalUidAnnotation(object) },
      finalizers: isInstance(object) ? [FINALIZER] : undefined,
      // The garbage collector would delete an object whose owner is not in the backup, such as an ExternalSecret's.
      ownerReferences: ownerReferences
        .filter(({ uid }) => restored.has(uid))
        .map((owner) => ({ ...owner, uid: newUid(restored, owner.uid) })),
    },
  };
}

/** The status keeps a gated template on its last good revision. Slots name UIDs, and are handed out again. */
export function restoredTemplateStatus({ status }: ChallengeTemplate): ChallengeTemplate['status'] {
  return status && { ...status, slots: undefined };
}

/**
 * An instance that had started comes back as one that has lost its pods. It is Unhealthy until they are ready, so no
 * startTimeout ends it while a new cluster pulls every image at once. An instance that was asleep stays asleep.
 */
export function restoredInstanceStatus(
  instance: ChallengeInstance,
  restored: Restored,
  { takenAt, now }: { takenAt: number; now: number },
): InstanceStatus {
  const { endpoint, endpoints, podEndpoints, addresses, routing, podName, ignoredCrashes, wakingSince, ...kept } =
    instance.status ?? {};
  const skipped = SEQUENCE_MARGIN + Math.max(0, Math.ceil((now - takenAt) / 1_000));
  const status: InstanceStatus = {
    ...kept,
    templateUid: kept.templateUid && newUid(restored, kept.templateUid),
    sequence: hasRecordedEvents(instance) ? (kept.sequence ?? 0) + skipped : undefined,
    conditions: kept.conditions?.filter(({ type }) => type !== 'Reachable'),
  };
  if (!status.workload || !isLiveInstance(instance) || status.asleep) return status;
  const since = toTimestamp(now);
  const message = 'It is starting again after a restore.';
  const workload = hasStarted(status.workload.state)
    ? ({ state: 'Unhealthy', since, reason: 'NotReady' satisfies Reason, message } as const)
    : { ...status.workload, since };
  return nextStatus({ ...instance, status }, { workload }, now);
}
