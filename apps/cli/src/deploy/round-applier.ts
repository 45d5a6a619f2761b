import { SET_KIND } from '@kimo/crd';
import { HIDDEN_SET_NAME, UNLISTED_SET_NAME } from '@kimo/domain';
import { CliError } from '../command-line/cli-error';
import type { ApplyResult, DeployTarget } from './deploy-target';
import type { Manifest } from './manifests';
import {
  challengesOfSet,
  endedSetManifest,
  roundNamesWithChallenge,
  roundsAfterApply,
  withoutHiddenChallenges,
} from './rounds';

/** Applies a repository's ChallengeSets, and keeps hidden and unlisted challenges closed at every step. */
export class RoundApplier {
  readonly hiddenBefore: readonly string[];
  private readonly changes = new Map<string, ApplyResult>();
  /** Starts as what earlier runs hid, since this run may cover only part of the repository. */
  private readonly hidden: Set<string>;
  /** The templates in the set `kimo-unlisted`. */
  readonly unlisted: Set<string>;

  private constructor(
    private readonly target: DeployTarget,
    private readonly sets: readonly Manifest[],
    private readonly stored: readonly Manifest[],
  ) {
    this.hiddenBefore = challengesOfSet(stored.find(({ metadata }) => metadata.name === HIDDEN_SET_NAME));
    this.hidden = new Set(this.hiddenBefore);
    this.unlisted = new Set(challengesOfSet(stored.find(({ metadata }) => metadata.name === UNLISTED_SET_NAME)));
  }

  static async load(target: DeployTarget, sets: readonly Manifest[]): Promise<RoundApplier> {
    return new RoundApplier(target, sets, await target.list(SET_KIND.kind));
  }

  get results(): { name: string; result: ApplyResult }[] {
    return [...this.changes].map(([name, result]) => ({ name, result }));
  }

  /** The rounds as the repository and the target state them, with hidden challenges still listed. */
  get rounds(): Manifest[] {
    return roundsAfterApply(this.stored, this.sets);
  }

  /**
   * Hides these challenges and applies the rounds. A stored template that loses its last round would open, so it joins
   * the unlisted set first. Call this before any template is applied.
   */
  async close(hidden: readonly string[], storedTemplates: readonly string[] = []): Promise<void> {
    for (const name of hidden) this.hidden.add(name);
    if (this.hidden.size > 0) await this.writeEndedSet(HIDDEN_SET_NAME, this.hidden);
    const listedBefore = new Set(this.stored.flatMap(challengesOfSet));
    const listedAfter = new Set([...this.rounds.flatMap(challengesOfSet), ...this.hidden]);
    const unlisted = storedTemplates.filter((name) => listedBefore.has(name) && !listedAfter.has(name));
    for (const name of unlisted) this.unlisted.add(name);
    if (unlisted.length > 0) await this.writeEndedSet(UNLISTED_SET_NAME, this.unlisted);
    await this.applySets();
    await this.removeFromUnlisted([...this.unlisted].filter((name) => !unlisted.includes(name)));
  }

  /** Stops keeping these challenges closed. Each joins its rounds before it leaves the hidden set, so none opens early. */
  async release(names: readonly string[]): Promise<void> {
    await this.removeFromUnlisted(names);
    if (names.filter((name) => this.hidden.delete(name)).length === 0) return;
    await this.applySets();
    await this.writeEndedSet(HIDDEN_SET_NAME, this.hidden);
  }

  /** Throws if a set that this run does not apply would open a hidden challenge. */
  assertNotInOtherRound(name: string): void {
    const others = this.rounds.filter((set) => !this.sets.includes(set));
    const [round] = roundNamesWithChallenge(name, others);
    if (round)
      throw new CliError(
        'failed',
        `It is hidden, but the ChallengeSet ${round} lists it and would open it. Deploy that set's folder too, or take it out of the set.`,
      );
  }

  private async removeFromUnlisted(names: readonly string[]): Promise<void> {
    if (names.filter((name) => this.unlisted.delete(name)).length > 0)
      await this.writeEndedSet(UNLISTED_SET_NAME, this.unlisted);
  }

  private async writeEndedSet(name: string, challenges: ReadonlySet<string>): Promise<void> {
    const set = endedSetManifest(name, challenges);
    await (challenges.size > 0 ? this.target.apply(set) : this.target.remove(set));
  }

  private async applySets(): Promise<void> {
    for (const set of this.sets) {
      const change = await this.target.apply(withoutHiddenChallenges(set, this.hidden));
      const earlier = this.changes.get(set.metadata.name) ?? 'unchanged';
      this.changes.set(set.metadata.name, earlier === 'unchanged' ? change : earlier);
    }
  }
}
