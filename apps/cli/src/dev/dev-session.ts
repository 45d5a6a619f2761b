import type { InstanceView } from '@kimo/contracts';
import type { ChallengeTemplate } from '@kimo/crd';
import { withArchiveFolder } from '../build/archive-folder';
import { type ContainerImages, withImages } from '../build/container-images';
import { type BuilderOption, lazyBuilder } from '../build/find-builder';
import { CliError } from '../command-line/cli-error';
import { printMessage } from '../command-line/output';
import { type Manifest, secretManifests } from '../deploy/manifests';
import type { ImportedChallenge, TemplateManifest } from '../import/challenge';
import { formatNote } from '../import/format-note';
import type { SeenProtocol } from '../import/options';
import { assertReady } from './assert-ready';
import { buildChallengeImages } from './build-challenge-images';
import { withoutGate } from './dev-check';
import type { DevCluster } from './dev-cluster';
import { DevInstance } from './dev-instance';
import { importSingleChallenge } from './import-single-challenge';
import { loadChallengeImages } from './load-challenge-images';
import { findWrongProtocolGuesses, formatCorrectionYaml } from './port-corrections';

export interface SessionOptions extends BuilderOption {
  /** Gives the cluster, which need not start before the first image is built. */
  readonly cluster: () => Promise<DevCluster>;
  /** Sees each import before anything is built, and may throw. */
  readonly onImport: (challenge: ImportedChallenge) => void | Promise<void>;
  /** Called when an instance has been asked for, before it runs. */
  readonly onStart?: (instance: InstanceView) => void;
}

export interface DevRunResult {
  readonly template: TemplateManifest;
  /** The template as the cluster had it before the instance started. */
  readonly applied: ChallengeTemplate;
  readonly instance: InstanceView;
}

/** Takes one challenge from its folder to a running instance, as often as it is asked to. */
export class DevSession {
  instance?: DevInstance;
  private corrections: SeenProtocol[] = [];
  private flagMode?: string;
  private shownNotes = new Set<string>();

  constructor(
    private readonly folder: string,
    private readonly options: SessionOptions,
  ) {}

  run(signal: AbortSignal): Promise<DevRunResult> {
    return withArchiveFolder(async (folder) => {
      const builder = lazyBuilder(this.options.builder, signal);
      const draft = await importSingleChallenge(this.folder);
      await this.options.onImport(draft);
      const { built, imageArchives } = await buildChallengeImages(draft, builder, folder);
      const reimport = (): Promise<ImportedChallenge> =>
        importSingleChallenge(this.folder, { imageArchives, seenProtocols: this.corrections });
      let challenge = await reimport();
      this.showNotes(challenge);
      if (!challenge.valid) throw new CliError('failed', 'The template is not valid. The notes above say why.');

      const cluster = await this.options.cluster();
      const images = await loadChallengeImages(challenge, { node: cluster.images, builder, built, folder });
      let outcome = await this.start(cluster, challenge, images, signal);
      const wrong =
        outcome.instance.phase === 'Running' ? await findWrongProtocolGuesses(challenge, outcome.instance) : [];
      if (wrong.length > 0) {
        this.corrections = [
          ...this.corrections.filter((old) => !wrong.some((each) => isSamePort(each, old))),
          ...wrong,
        ];
        challenge = await reimport();
        showCorrections(challenge, wrong);
        outcome = await this.start(cluster, challenge, images, signal);
      }
      return outcome;
    });
  }

  private async start(
    cluster: DevCluster,
    challenge: ImportedChallenge,
    images: ContainerImages,
    signal: AbortSignal,
  ): Promise<DevRunResult> {
    const template = withoutGate(withImages(challenge.template, images));
    const { name } = template.metadata;
    let isFlagNew = this.instance !== undefined && this.flagMode !== template.spec.flagMode;
    for (const secret of secretManifests(challenge))
      if ((await cluster.target.apply(secret)) !== 'unchanged') isFlagNew = true;
    const change = await cluster.target.apply(template as Manifest);
    const checked = await cluster.target.waitForCheckedTemplate(name, signal);
    assertReady(checked, () => cluster.exceptionAdvice(challenge.exceptions));

    if (this.instance && this.instance.template !== name) await this.instance.stop();
    // A reset keeps the address, but also keeps a per-instance flag, so a new flag needs a new instance. The first run
    // of a session starts anew too, because only a new instance fails at its third crash.
    const canReset = this.instance !== undefined && !isFlagNew;
    const restart = change === 'unchanged' && !isFlagNew ? 'keep' : canReset ? 'reset' : 'replace';
    this.instance = new DevInstance(cluster.admin, name);
    this.flagMode = template.spec.flagMode;
    const starting = await this.instance.start(checked, restart, signal);
    this.options.onStart?.(starting);
    const instance = await this.instance.waitUntilStartedOrFailed(starting, signal);
    // A new flag makes a revision without changing the template. If that revision came after the start, start again.
    if (!instance.outdated || instance.phase !== 'Running') return { template, applied: checked, instance };
    await this.instance.stop();
    return this.start(cluster, challenge, images, signal);
  }

  /** Prints only the notes that the previous run did not print. */
  private showNotes({ notes, exceptions }: ImportedChallenge): void {
    const lines = notes.map(formatNote);
    if (exceptions.length > 0)
      lines.push(`The event's install must list these in KIMO_ALLOWED_EXCEPTIONS: ${exceptions.join(',')}`);
    for (const line of lines) if (!this.shownNotes.has(line)) printMessage(line);
    this.shownNotes = new Set(lines);
  }
}

function isSamePort(a: SeenProtocol, b: SeenProtocol): boolean {
  return a.container === b.container && a.containerPort === b.containerPort;
}

function showCorrections({ template }: ImportedChallenge, corrections: readonly SeenProtocol[]): void {
  for (const { container, containerPort, protocol } of corrections)
    printMessage(
      `Port ${containerPort} of ${container} ${protocol === 'http' ? 'speaks' : 'does not speak'} HTTP, so it is now ${protocol}.`,
    );
  printMessage(
    `kimo deploy cannot see that. Add this to kimo.yaml:\n\n${formatCorrectionYaml(template.spec, corrections)}\n`,
  );
}
