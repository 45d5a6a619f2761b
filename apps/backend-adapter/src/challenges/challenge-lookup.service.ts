import { Injectable } from '@nestjs/common';
import { flagDigestsOf, type FlagOwnerRecord, flagOwnersOf } from '@kimo/bus';
import { Refusal } from '@kimo/contracts';
import type { ChallengeInstance, ChallengeTemplate } from '@kimo/crd';
import { isLiveInstance } from '@kimo/domain';
import { INSTANCES, type ResourceCache, TEMPLATES } from '@kimo/kube';
import { InformerFactory } from '@kimo/service';

/** Drops the parts of the status that the adapter does not read, to keep the cache small. */
function trimStatus({ metadata, spec, status }: ChallengeInstance): ChallengeInstance {
  const { phase, events, flagDigest, issuedFlags } = status ?? {};
  return { metadata, spec, status: { phase, events, flagDigest, issuedFlags } };
}

/** A cache that has not synced is empty, and reading it would make every flag look incorrect. */
function requireSynced<T extends { hasSynced: boolean }>(cache: T): T {
  if (cache.hasSynced) return cache;
  throw new Refusal('cluster_unavailable', 'KIMO has not read the cluster yet. Try again in a moment.');
}

/** Finds ChallengeTemplates and ChallengeInstances in the adapter's caches. */
@Injectable()
export class ChallengeLookup {
  private readonly templates: ResourceCache<ChallengeTemplate>;
  private readonly instances: ResourceCache<ChallengeInstance>;

  constructor(informers: InformerFactory) {
    this.templates = informers.watch(TEMPLATES);
    this.instances = informers.watch(INSTANCES, {
      trim: trimStatus,
      indexes: { flag: flagDigestsOf, team: ({ spec }) => spec.team },
    });
  }

  /** Empty until the cache has synced. */
  listInstances(): ChallengeInstance[] {
    return this.instances.list();
  }

  findTemplate(name: string): ChallengeTemplate | undefined {
    return requireSynced(this.templates).get(name);
  }

  listTemplateNames(): string[] {
    return requireSynced(this.templates)
      .list()
      .map(({ metadata }) => metadata.name);
  }

  findFlagOwners(digest: string): FlagOwnerRecord[] {
    return this.findInstancesByFlagDigest(digest).flatMap((instance) => flagOwnersOf(instance).get(digest) ?? []);
  }

  /** The instances that have the flag, or have had it. */
  findInstancesByFlagDigest(digest: string): ChallengeInstance[] {
    return requireSynced(this.instances).find('flag', digest);
  }

  findLiveInstances(team: string, template: string): ChallengeInstance[] {
    return requireSynced(this.instances)
      .find('team', team)
      .filter((instance) => instance.spec.templateRef === template && isLiveInstance(instance));
  }
}
