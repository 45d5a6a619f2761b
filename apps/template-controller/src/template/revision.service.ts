import { Injectable } from '@nestjs/common';
import { type ChallengeInstance, type ChallengeTemplate, TEMPLATE_KIND } from '@kimo/crd';
import { LABELS, ownerReference, type TemplateRevision } from '@kimo/domain';
import { compareResourceVersions, type ResourceCache, REVISIONS } from '@kimo/kube';
import { InformerFactory } from '@kimo/service';
import type { RevisionPlan } from './revision-plan';

// The newest revisions stay even when unused, because a start may be using a revision that no cached instance names
// yet.
const NEWEST_REVISIONS_KEPT = 10;

/**
 * Stores what a template runs as immutable ControllerRevisions. Other edits, such as to the description, make no
 * revision.
 */
@Injectable()
export class RevisionService {
  readonly all: ResourceCache<TemplateRevision>;

  constructor(informers: InformerFactory) {
    this.all = informers.watch(REVISIONS, {
      labelSelector: LABELS.challenge,
      indexes: { owner: ({ metadata }) => metadata.ownerReferences?.[0]?.uid },
    });
  }

  /** Stores the revision unless it exists. Rejects with a conflict if the cache has not seen the stored one yet. */
  async ensureRevision(template: ChallengeTemplate, { name, data }: RevisionPlan): Promise<TemplateRevision> {
    const { name: challenge, generation = 1 } = template.metadata;
    const ownerReferences = [ownerReference(TEMPLATE_KIND, template)];
    const metadata = { name, labels: { [LABELS.challenge]: challenge }, ownerReferences };
    return this.all.get(name) ?? this.all.create({ metadata, revision: generation, data });
  }

  async deleteUnusedRevisions(
    { metadata, status }: ChallengeTemplate,
    instances: readonly ChallengeInstance[],
  ): Promise<void> {
    const old = this.all
      .find('owner', metadata.uid)
      .sort((a, b) => compareResourceVersions(b.metadata.resourceVersion, a.metadata.resourceVersion))
      .slice(NEWEST_REVISIONS_KEPT);
    if (old.length === 0) return;
    const used = new Set([
      status?.revision,
      status?.checkTarget?.revision,
      status?.check?.passedRevision,
      ...instances.map((instance) => instance.status?.templateRevision),
    ]);
    for (const revision of old) if (!used.has(revision.metadata.name)) await this.all.delete(revision);
  }
}
