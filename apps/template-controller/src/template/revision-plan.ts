import type { ChallengeTemplate } from '@kimo/crd';
import { digestOf, originalUidOf, type RevisionSpec, revisionSpecOf } from '@kimo/domain';
import { withCopies } from './content-references';

export interface RevisionPlan {
  readonly name: string;
  readonly data: RevisionSpec;
  /** Whether the revision runs from copies of the ConfigMaps and Secrets that the template names. */
  readonly hasCopies: boolean;
}

/** The revision for the template's spec, its flag, and the ConfigMap and Secret values that it names. */
export function planRevision(
  { metadata, spec, status }: ChallengeTemplate,
  flagFingerprint: string | undefined,
  contentDigest: string | undefined,
): RevisionPlan {
  const data = revisionSpecOf(spec);
  const nameWith = (...content: string[]): string =>
    `${metadata.name}-${digestOf(12, originalUidOf({ metadata }), data, flagFingerprint, ...content)}`;
  // An older KIMO named its revisions without the content. Such a revision stays until the content first changes, so
  // that an upgrade marks nothing outdated. A gate needs the copies, in order to hold back an edit of the content.
  const newest = status?.checkTarget?.revision ?? status?.revision;
  const keepsOlderRevision =
    !spec.check?.gate && newest === nameWith() && (status?.contentDigest ?? contentDigest) === contentDigest;
  if (contentDigest === undefined || keepsOlderRevision) return { name: nameWith(), data, hasCopies: false };
  const name = nameWith(contentDigest);
  return { name, data: withCopies(data, name), hasCopies: true };
}
