import { Injectable } from '@nestjs/common';
import { isTemplateInScope, type Principal } from '@kimo/backend';
import { TemplateCache } from '@kimo/caches';
import { type ChallengeSetView, Refusal } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import { challengeSetView, isRound } from '@kimo/domain';
import { Clock } from '@kimo/service';

/** Looks up templates and sets for a caller. Admins see every template, and players see only the open ones. */
@Injectable()
export class TemplatesService {
  constructor(
    private readonly cache: TemplateCache,
    private readonly clock: Clock,
  ) {}

  /** Finds a template, open or closed, unless it is being deleted. */
  find(name: string): ChallengeTemplate | undefined {
    const template = this.cache.templates.get(name);
    return template?.metadata.deletionTimestamp ? undefined : template;
  }

  isOpen(name: string): boolean {
    return this.find(name) !== undefined && this.cache.isOpen(name, this.clock.now());
  }

  /** Throws `not_found` for a template that is missing or hidden from the caller. */
  getVisible(caller: Principal, name: string): ChallengeTemplate {
    const template = this.find(name);
    if (!template || !this.isVisible(caller, name)) throw templateNotFound();
    return template;
  }

  listVisible(caller: Principal): ChallengeTemplate[] {
    return this.cache.templates
      .list()
      .filter(({ metadata }) => this.isVisible(caller, metadata.name))
      .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  }

  /** Lists every round by its start time, each with the templates that the caller may see. */
  listSets(caller: Principal): ChallengeSetView[] {
    const startTime = ({ startAt }: ChallengeSetView): number => (startAt ? Date.parse(startAt) : 0);
    return this.cache.sets
      .list()
      .filter(isRound)
      .map((set) => ({
        ...challengeSetView(set, (name) => this.isVisible(caller, name), this.clock.now()),
        ...(caller.admin && { missingChallenges: set.spec.challenges.filter((name) => !this.find(name)) }),
      }))
      .sort((a, b) => startTime(a) - startTime(b) || (a.name < b.name ? -1 : 1));
  }

  private isVisible(caller: Principal, name: string): boolean {
    if (!isTemplateInScope(caller, name)) return false;
    return caller.admin ? this.find(name) !== undefined : this.isOpen(name);
  }
}

export function templateNotFound(): Refusal {
  return new Refusal('not_found', 'There is no such challenge, or it is not open.');
}
