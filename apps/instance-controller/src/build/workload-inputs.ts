import { type ChallengeInstance, INSTANCE_KIND, type KubeObject, type NewObjectMeta } from '@kimo/crd';
import { childName, LABELS, ownerReference, type RevisionSpec } from '@kimo/domain';

/** An instance with the revision that it runs. Every child is built from these inputs. */
export interface WorkloadInputs {
  readonly instance: ChallengeInstance;
  readonly revision: string;
  readonly revisionSpec: RevisionSpec;
}

/** Whether the status already names this revision, for the latest reset. */
export function isRevisionRecorded({ instance: { spec, status }, revision }: WorkloadInputs): boolean {
  return status?.templateRevision === revision && status.revisionResetCount === spec.resetCount;
}

export const CHILD_ANNOTATIONS = {
  /** A digest of what the child was built from. While it matches, even a newer KIMO leaves the child alone. */
  inputs: 'kimo.io/inputs',
  /** The generation that KIMO wrote. Any other generation means an edit by hand. */
  generation: 'kimo.io/generation',
  /** A digest of the ResourceQuotas' versions. A change makes Kubernetes try at once to create the missing pods. */
  quotas: 'kimo.io/quotas',
  /** On a Secret that holds a flag of the instance's own. */
  flagDigest: 'kimo.io/flag-digest',
  /** On a Secret that holds a copy of the template's static flag. */
  staticFlagDigest: 'kimo.io/static-flag-digest',
} as const;

export function resetLabelOf({ spec }: ChallengeInstance): string {
  return String(spec.resetCount ?? 0);
}

export function isOfLatestReset({ metadata }: KubeObject, instance: ChallengeInstance): boolean {
  return metadata.labels?.[LABELS.reset] === resetLabelOf(instance);
}

export function childLabels({ metadata, spec }: ChallengeInstance): Record<string, string> {
  return {
    [LABELS.instance]: metadata.name,
    [LABELS.challenge]: spec.templateRef,
    [LABELS.instanceUid]: metadata.uid,
    [LABELS.managedBy]: 'kimo',
  };
}

export function podSelector({ metadata }: ChallengeInstance, container: string): Record<string, string> {
  return { [LABELS.instanceUid]: metadata.uid, [LABELS.container]: container };
}

export function buildChildMetadata(instance: ChallengeInstance, role: string): NewObjectMeta {
  return {
    name: childName(instance, role),
    labels: childLabels(instance),
    ownerReferences: [ownerReference(INSTANCE_KIND, instance)],
  };
}
