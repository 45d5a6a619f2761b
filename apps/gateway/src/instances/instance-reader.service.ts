import { Injectable } from '@nestjs/common';
import { AdmissionService } from '@kimo/admission';
import type { Principal } from '@kimo/backend';
import { InstanceCache, TemplateCache } from '@kimo/caches';
import { type InstanceView, Refusal } from '@kimo/contracts';
import type { ChallengeInstance } from '@kimo/crd';
import {
  byQueueOrder,
  extendableFrom,
  instanceModeOf,
  instanceView,
  isAdmissionRefused,
  isLiveInstance,
  isSameOwner,
  isSpare,
  isTerminal,
  LABELS,
  ledgerName,
  teamDigest,
  withNextStatus,
} from '@kimo/domain';
import { toTimestamp } from '@kimo/primitives';
import { resourceName } from '@kimo/schema';
import { Clock } from '@kimo/service';
import { RateLimiter } from '../rate-limit/rate-limiter.service';
import { TemplatesService } from '../templates/templates.service';
import type { ListInstancesQueryDto } from './instance-requests.dto';
import { maySeeInstance } from './instance-visibility';

// While the watch is down, a read waits this long for the API server and then answers from the stale cache.
const UNCACHED_READ_TIMEOUT_MS = 2_000;

/** Reads instances for a caller. It asks the API server only where the cache may lack another replica's write. */
@Injectable()
export class InstanceReader {
  constructor(
    private readonly instances: InstanceCache,
    private readonly admission: AdmissionService,
    private readonly templates: TemplatesService,
    private readonly templateCache: TemplateCache,
    private readonly rateLimiter: RateLimiter,
    private readonly clock: Clock,
  ) {}

  /** The view shows a claim, an extension, a moved round or an expiry before a controller has written it down. */
  toView(stored: ChallengeInstance): InstanceView {
    const now = this.clock.now();
    const instance = withNextStatus(this.templateCache.withClosingTime(stored, now), now);
    const context = this.instances.viewContext(instance, this.templates.find(instance.spec.templateRef));
    const from = isTerminal(instance.status.phase) ? undefined : extendableFrom(instance.spec, instance.status);
    return { ...instanceView(instance, context), extendableFrom: from === undefined ? null : toTimestamp(from) };
  }

  /** Whether the caller may see the instance, and the caches show it as admitted. */
  isVisible(caller: Principal, instance: ChallengeInstance): boolean {
    return this.maySee(caller, instance) && this.admission.isAdmitted(instance);
  }

  /** Throws `not_found` for an instance that is missing or hidden from the caller. */
  async get(caller: Principal, name: string): Promise<ChallengeInstance> {
    const cached = this.instances.all.get(name);
    // Another replica may have created, claimed or admitted the instance a moment ago.
    if (!cached || isSpare(cached) || !this.admission.isAdmitted(cached)) {
      this.rateLimiter.consume(caller, 'cacheMiss');
      return this.getUncached(caller, name);
    }
    if (!this.maySee(caller, cached)) throw instanceNotFound();
    if (this.instances.all.isCurrent) return cached;
    return this.getUncached(caller, name, AbortSignal.timeout(UNCACHED_READ_TIMEOUT_MS)).catch((error: unknown) =>
      error instanceof Refusal ? Promise.reject(error) : cached,
    );
  }

  async getUncached(caller: Principal, name: string, signal?: AbortSignal): Promise<ChallengeInstance> {
    const instance = resourceName.accepts(name) && (await this.instances.all.fetch(name, signal));
    if (!instance || !this.maySee(caller, instance) || !(await this.confirmAdmitted(instance)))
      throw instanceNotFound();
    return instance;
  }

  listCached(caller: Principal): ChallengeInstance[] {
    const { instances } = this;
    const candidates = caller.admin ? instances.all.list() : [...instances.ofTeam(caller.team), ...instances.shared()];
    return candidates.filter((instance) => this.isVisible(caller, instance)).sort(byQueueOrder);
  }

  async listViews(caller: Principal, filter: ListInstancesQueryDto): Promise<InstanceView[]> {
    const { challenge, status, team, outdated } = filter;
    if (!caller.admin) await this.refreshTeamIfStale(caller.team);
    return this.listCached(caller)
      .filter(({ spec }) => spec.templateRef === (challenge ?? spec.templateRef) && spec.team === (team ?? spec.team))
      .map((instance) => this.toView(instance))
      .filter((view) => !status || view.phase.toLowerCase() === status.toLowerCase())
      .filter((view) => !outdated || String(view.outdated) === outdated);
  }

  /** Counts the instances that take a place in the team's quota although the caller cannot see them. */
  countHiddenInQuota(caller: Principal): number {
    const isHidden = (instance: ChallengeInstance): boolean =>
      isLiveInstance(instance) && this.admission.isAdmitted(instance) && !this.maySee(caller, instance);
    return this.instances.ofLedger(ledgerName({ team: caller.team, templateRef: '' })).filter(isHidden).length;
  }

  /** Finds the caller's own live instance of a template, or the template's shared instance. */
  async findLive(caller: Principal, template: string): Promise<ChallengeInstance | undefined> {
    await this.refreshTeamIfStale(caller.team);
    const mode = instanceModeOf(this.templates.find(template)?.spec ?? { container: {} });
    return (mode === 'shared' ? this.instances.shared() : this.instances.ofTeam(caller.team)).find(
      (instance) =>
        instance.spec.templateRef === template &&
        isSameOwner(mode, instance.spec.player, caller.player) &&
        this.isVisible({ ...caller, admin: false }, instance) &&
        !isTerminal(withNextStatus(instance, this.clock.now()).status.phase),
    );
  }

  private maySee(caller: Principal, instance: ChallengeInstance): boolean {
    const name = instance.spec.templateRef;
    const template = this.templates.find(name);
    const mode = template && instanceModeOf(template.spec);
    return maySeeInstance(caller, instance, mode, () => this.templates.isOpen(name));
  }

  /** Reads the ledger from the API server when the cached ledger does not list the instance. */
  private async confirmAdmitted(instance: ChallengeInstance): Promise<boolean> {
    const { admission } = this;
    return (
      admission.isAdmitted(instance) ||
      admission.isAdmitted(instance, await admission.ledgers.fetch(ledgerName(instance.spec)))
    );
  }

  private async refreshTeamIfStale(team: string): Promise<void> {
    const { all } = this.instances;
    if (!all.isCurrent) {
      const labelSelector = `${LABELS.team}=${teamDigest(team)}`;
      const signal = AbortSignal.timeout(UNCACHED_READ_TIMEOUT_MS);
      for (const instance of await all.api.list({ labelSelector }, signal).catch(() => []))
        all.updateFromResponse(instance);
    }
    // Instances and ledgers arrive by separate watches, so the ledger may be behind. Reading it updates the cache.
    const undecided = this.instances
      .ofTeam(team)
      .find((instance) => !isAdmissionRefused(instance) && !this.admission.isAdmitted(instance));
    if (undecided) await this.confirmAdmitted(undecided).catch(() => false);
  }
}

function instanceNotFound(): Refusal {
  return new Refusal('not_found', 'There is no such instance. It may have expired.');
}
