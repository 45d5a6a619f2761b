import { Injectable } from '@nestjs/common';
import { Forbidden, notAfterFor, type Principal } from '@kimo/backend';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { Refusal } from '@kimo/contracts';
import type { ChallengeInstance, ChallengeSet, InstanceSpec } from '@kimo/crd';
import { type ExtensionPlan, isShared, isTerminal, planExtension, withNextStatus } from '@kimo/domain';
import { isStaleWriteError, type MergePatch } from '@kimo/kube';
import { Clock, KeyedMutex } from '@kimo/service';
import { extensionRefusal } from './extension-refusals';
import { InstanceReader } from './instance-reader.service';

// An attempt fails only when another writer has changed the same instance.
const MAX_ATTEMPTS = 10;

type SpecPatch = MergePatch<InstanceSpec> | undefined;

/** Extends, resets and stops instances. Each change is one write, and the controllers carry it out. */
@Injectable()
export class InstanceWriter {
  private readonly instanceLocks = new KeyedMutex();

  constructor(
    private readonly instances: InstanceCache,
    private readonly reader: InstanceReader,
    private readonly templateCache: TemplateCache,
    private readonly clock: Clock,
  ) {}

  /**
   * Only an admin's ttl may go beyond maxLifetime. `mustChange` refuses an extension that would change nothing, for
   * platforms, which tell the player that any success was a renewal.
   */
  extend(caller: Principal, name: string, ttl?: string, { mustChange = false } = {}): Promise<ChallengeInstance> {
    return this.patchSpec(caller, name, async (instance, now) => {
      // One caller's limit must not apply to everybody.
      const notAfter = isShared(instance) ? instance.spec.notAfter : notAfterFor(caller, instance.spec.notAfter);
      const planWith = (sets?: ChallengeSet[]): ExtensionPlan => {
        const { spec, status = {} } = this.templateCache.withClosingTime(instance, now, sets);
        return planExtension({ ...spec, notAfter }, status, { ttl, unlimited: caller.admin }, now);
      };
      let plan = planWith();
      // The round may have been moved a moment ago, so the cache alone may not refuse.
      if (plan.do === 'refuse' && plan.limit.kind === 'roundEnd')
        plan = planWith(await this.templateCache.sets.api.list());
      if (plan.do === 'write') return { ...plan.spec, notAfter };
      if (plan.do === 'refuse' || mustChange) throw extensionRefusal(plan);
      return undefined;
    });
  }

  reset(caller: Principal, name: string): Promise<ChallengeInstance> {
    return this.patchSpec(caller, name, (instance) => {
      assertAdminIfShared(caller, instance, 'reset');
      return { resetCount: (instance.spec.resetCount ?? 0) + 1 };
    });
  }

  /** For a platform that has moved the end of a challenge. A ttl replaces the ttl that was given at the start. */
  setDeadline(caller: Principal, name: string, notAfter: string | null, ttl?: string): Promise<ChallengeInstance> {
    return this.patchSpec(caller, name, (instance) => {
      assertAdminIfShared(caller, instance, 'limit');
      return { notAfter, ...(ttl && { ttlOverride: ttl }) };
    });
  }

  async stop(caller: Principal, name: string): Promise<void> {
    const instance = await this.reader.get(caller, name);
    assertAdminIfShared(caller, instance, 'stop');
    // With foreground deletion, Kubernetes removes the workload even while the instance controller is down.
    if (!instance.metadata.deletionTimestamp) await this.instances.all.delete(instance, { foreground: true });
  }

  /** Reads, decides and writes, and starts again after a conflict. `buildPatch` returns nothing to skip the write. */
  private patchSpec(
    caller: Principal,
    name: string,
    buildPatch: (instance: ChallengeInstance, now: number) => SpecPatch | Promise<SpecPatch>,
  ): Promise<ChallengeInstance> {
    return this.instanceLocks.run(name, async () => {
      for (let attempt = 1; ; attempt++) {
        const stored = await this.reader.getUncached(caller, name);
        const now = this.clock.now();
        const instance = withNextStatus(stored, now);
        if (isTerminal(instance.status.phase))
          throw new Refusal('instance_ended', 'This instance has ended. Start a new one.');
        const spec = await buildPatch(instance, now);
        try {
          return spec ? await this.instances.all.patch(stored, { spec }) : stored;
        } catch (error) {
          if (!isStaleWriteError(error) || attempt === MAX_ATTEMPTS) throw error;
        }
      }
    });
  }
}

function assertAdminIfShared(caller: Principal, instance: ChallengeInstance, verb: string): void {
  if (isShared(instance) && !caller.admin)
    throw new Forbidden(`Everybody shares this instance, so only admins may ${verb} it.`);
}
