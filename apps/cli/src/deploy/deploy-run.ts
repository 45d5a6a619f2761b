import { type ChallengeTemplate, SET_KIND, TEMPLATE_KIND } from '@kimo/crd';
import { isKubeError } from '@kimo/kube';
import { errorMessage } from '@kimo/primitives';
import { CliError } from '../command-line/cli-error';
import { displayPath } from '../command-line/display-path';
import { printMessage } from '../command-line/output';
import type { ImportedChallenge } from '../import/challenge';
import { formatNote, isWarning } from '../import/format-note';
import type { ApplyResult, DeployTarget } from './deploy-target';
import { type Manifest, manifestId, secretManifests } from './manifests';
import { prepareChallenge, type PrepareOptions } from './prepare-challenge';
import { planPrune, type PruneScope } from './prune';
import type { Repository } from './read-repository';
import type { ChallengeReport, DeployReport } from './report';
import { RoundApplier } from './round-applier';
import { challengesOfSet, roundNamesWithChallenge } from './rounds';
import { sourceOfFolder, sourceOfManifest, withSource } from './source-annotation';
import { whyNotReady } from './why-not-ready';

export interface DeployOptions extends PrepareOptions {
  readonly prune?: boolean;
  /** Applies the flags' Secrets, and nothing else. */
  readonly secretsOnly?: boolean;
  readonly signal: AbortSignal;
}

const nameOf = ({ template }: ImportedChallenge): string => template.metadata.name;

/** One run of `kimo deploy`. */
export class DeployRun {
  private readonly desired = new Set<string>();
  /** The templates that the target held when this run began. */
  private storedTemplates: readonly Manifest[] = [];

  constructor(
    private readonly repository: Repository,
    private readonly target: DeployTarget,
    private readonly options: DeployOptions,
  ) {}

  async run(): Promise<DeployReport> {
    const { challenges, notImported, sets } = this.repository;
    const { prune, secretsOnly, dryRun = false } = this.options;
    for (const { result, message } of notImported) if (result === 'failed') printMessage(message ?? '');
    this.storedTemplates = await this.target.list(TEMPLATE_KIND.kind);
    const storedNames = this.storedTemplates.map(({ metadata }) => metadata.name);
    this.warnOfReplacedTemplates();
    const rounds = await RoundApplier.load(this.target, sets);
    if (!secretsOnly) await rounds.close(challenges.filter(({ hidden }) => hidden).map(nameOf), storedNames);
    const applied: ChallengeReport[] = [];
    for (const challenge of challenges) applied.push(await this.deployChallenge(challenge, rounds));
    const reports = [...notImported, ...(await Promise.all(applied.map((report) => this.withReadiness(report))))];

    const pruned = prune ? await this.prune(reports) : [];
    const visible = applied.filter(({ result, hidden }) => result !== 'failed' && !hidden);
    const removed = pruned.filter(({ kind }) => kind === TEMPLATE_KIND.kind).map(({ metadata }) => metadata.name);
    if (!secretsOnly) await rounds.release([...visible.flatMap(({ name }) => name ?? []), ...removed]);
    const known = new Set([...challenges.map(nameOf), ...storedNames.filter((name) => !removed.includes(name))]);
    const leftovers = prune ? [] : planPrune(this.storedTemplates, this.pruneScope(reports)).remove;
    const isGated = (name: string): boolean =>
      !secretsOnly && challenges.some((each) => nameOf(each) === name && each.template.spec.check?.gate);
    return {
      dryRun,
      challenges: reports.toSorted((a, b) => (a.folder < b.folder ? -1 : 1)),
      sets: rounds.results,
      pruned: pruned.map(manifestId),
      leftovers: leftovers.map(({ metadata }) => metadata.name),
      keptClosed: [...rounds.unlisted].sort(),
      unknownInSets: sets.flatMap((set) =>
        challengesOfSet(set)
          .filter((name) => !known.has(name))
          .map((challenge) => ({ set: set.metadata.name, challenge })),
      ),
      inNoRound: visible.flatMap((report) => (report.rounds?.length ? [] : (report.name ?? []))),
      gated: applied.flatMap(({ name, result }) => (name && result !== 'failed' && isGated(name) ? [name] : [])),
      exceptions: [...new Set(reports.flatMap(({ exceptions = [] }) => exceptions))].sort(),
    };
  }

  private async deployChallenge(draft: ImportedChallenge, rounds: RoundApplier): Promise<ChallengeReport> {
    const { folder, hidden } = draft;
    const name = nameOf(draft);
    const report = { name, folder, hidden, rounds: hidden ? [] : roundNamesWithChallenge(name, rounds.rounds) };
    // A challenge that fails still counts as desired, so that --prune keeps what an earlier run deployed under its
    // name.
    for (const manifest of [draft.template, ...secretManifests(draft)]) this.desired.add(manifestId(manifest));
    printMessage(`${name} (${displayPath(folder)})`);
    try {
      if (hidden) rounds.assertNotInOtherRound(name);
      const challenge = await prepareChallenge(draft, this.options);
      const { imagesBuilt, exceptions, notes, valid } = challenge;
      for (const note of notes.filter(isWarning)) printMessage(`  ${formatNote(note)}`);
      if (!valid) throw new CliError('failed', 'Its template is not valid. Its notes say why.');
      const change = await this.applyChallenge(challenge);
      const isVisibilityNew = !this.options.secretsOnly && hidden !== rounds.hiddenBefore.includes(name);
      return {
        ...report,
        imagesBuilt,
        exceptions,
        result: change === 'unchanged' && isVisibilityNew ? 'updated' : change,
      };
    } catch (error) {
      this.options.signal.throwIfAborted();
      if (isKubeError(error, 0)) throw error;
      printMessage(`${name} failed: ${errorMessage(error)}`);
      return { ...report, result: 'failed', message: errorMessage(error) };
    }
  }

  private async applyChallenge(challenge: ImportedChallenge): Promise<ApplyResult> {
    const source = sourceOfFolder(challenge.folder);
    const manifests = [
      ...secretManifests(challenge),
      ...(this.options.secretsOnly ? [] : [challenge.template as Manifest]),
    ];
    const changes: ApplyResult[] = [];
    for (const manifest of manifests) {
      this.desired.add(manifestId(manifest));
      changes.push(await this.target.apply(withSource(manifest, source)));
    }
    if (changes.at(-1) === 'created') return 'created';
    return changes.every((change) => change === 'unchanged') ? 'unchanged' : 'updated';
  }

  private async withReadiness(report: ChallengeReport): Promise<ChallengeReport> {
    const { dryRun, secretsOnly, signal } = this.options;
    if (secretsOnly || report.result === 'failed' || !report.name) return report;
    if (dryRun) return this.withStoredReadiness(report);
    const message = await this.target.whyNotReady?.(report.name, signal);
    return message ? { ...report, result: 'failed', message: `It was applied, but is not ready: ${message}` } : report;
  }

  /** A dry run applies nothing, so it knows the readiness only of a template that would stay as it is. */
  private withStoredReadiness(report: ChallengeReport): ChallengeReport {
    const stored = this.storedTemplates.find(({ metadata }) => metadata.name === report.name);
    const message = stored && whyNotReady(stored as ChallengeTemplate);
    if (report.result !== 'unchanged' || !message) return report;
    return { ...report, result: 'failed', message: `It is unchanged, but is not ready: ${message}` };
  }

  /**
   * The import refuses two challenges of one name, but sees only the folders of this run. A challenge that has the name
   * of a template from another folder replaces that template, so this warns of it.
   */
  private warnOfReplacedTemplates(): void {
    for (const stored of this.storedTemplates) {
      const challenge = this.repository.challenges.find((each) => nameOf(each) === stored.metadata.name);
      const earlier = sourceOfManifest(stored);
      if (challenge && earlier && earlier !== sourceOfFolder(challenge.folder))
        printMessage(
          `Warning: ${displayPath(challenge.folder)} replaces the template ${nameOf(challenge)}, which came from ${earlier}.`,
        );
    }
  }

  private async prune(reports: readonly ChallengeReport[]): Promise<Manifest[]> {
    const stored = await Promise.all(
      [TEMPLATE_KIND.kind, SET_KIND.kind, 'Secret'].map((kind) => this.target.list(kind)),
    );
    const { remove, keptSets } = planPrune(stored.flat(), this.pruneScope(reports));
    for (const { metadata } of keptSets)
      printMessage(
        `The ChallengeSet ${metadata.name} is gone from the folders, but was kept: removing it would open its challenges.`,
      );
    for (const manifest of remove) await this.target.remove(manifest);
    return remove;
  }

  private pruneScope(reports: readonly ChallengeReport[]): PruneScope {
    return {
      roots: this.repository.roots.map(sourceOfFolder),
      failed: reports.filter(({ result }) => result === 'failed').map(({ folder }) => sourceOfFolder(folder)),
      desired: new Set([...this.desired, ...this.repository.sets.map(manifestId)]),
    };
  }
}
