import PQueue from 'p-queue';
import { withArchiveFolder } from '../build/archive-folder';
import { withImages } from '../build/container-images';
import { type BuilderOption, lazyBuilder } from '../build/find-builder';
import type { ImageBuilder } from '../build/image-builder';
import { CliError } from '../command-line/cli-error';
import { printMessage } from '../command-line/output';
import { buildChallengeImages } from '../dev/build-challenge-images';
import type { DevClusterProvider } from '../dev/dev-cluster-provider';
import { loadChallengeImages } from '../dev/load-challenge-images';
import type { ImportedChallenge } from '../import/challenge';
import { formatNote, isWarning } from '../import/format-note';
import { reimportChallenge } from '../import/import-path';
import { DEV_AND_DEPLOY_OPTIONS, type ImportOptions } from '../import/options';
import { testChallenge } from './test-challenge';
import type { TestOutcome, TestReport } from './test-result';
import { Tightener } from './tighten';

export interface FolderTestOptions extends BuilderOption {
  readonly tighten?: boolean;
}

/** Imports the challenge with its built images, under the names that they have on the node. */
type Reimport = (trialSecurity?: ImportOptions['trialSecurity']) => Promise<ImportedChallenge>;

/** Takes challenges from their folders to a result, on the embedded cluster. */
export class FolderTester {
  /** One challenge is built at a time, so that a build reuses the layers of those before it. */
  private readonly builds = new PQueue({ concurrency: 1 });
  private readonly builder: () => Promise<ImageBuilder>;

  constructor(
    private readonly clusters: DevClusterProvider,
    private readonly options: FolderTestOptions,
    private readonly signal: AbortSignal,
  ) {
    this.builder = lazyBuilder(options.builder, signal);
  }

  async test(draft: ImportedChallenge): Promise<TestOutcome & Pick<TestReport, 'tightened'>> {
    await this.clusters.check(draft);
    return withArchiveFolder(async (folder) => {
      const reimport = await this.builds.add(() => this.buildAndLoad(draft, folder));
      const cluster = await this.clusters.open();
      const test = (challenge: ImportedChallenge): Promise<TestOutcome> =>
        testChallenge(cluster, challenge, this.signal);
      const challenge = await reimport();
      const startedAt = Date.now();
      const outcome = await test(challenge);
      if (!this.options.tighten || outcome.result !== 'passed' || challenge.exceptions.length === 0) return outcome;
      const tightener = new Tightener(challenge, { reimport, test, passedInMs: Date.now() - startedAt });
      return { ...outcome, tightened: await tightener.run() };
    });
  }

  private async buildAndLoad(draft: ImportedChallenge, folder: string): Promise<Reimport> {
    const { builder } = this;
    const { built, imageArchives } = await buildChallengeImages(draft, builder, folder);
    const options = { ...DEV_AND_DEPLOY_OPTIONS, imageArchives };
    const challenge = await reimportChallenge(draft, options);
    const warnings = challenge.notes.filter(isWarning).map(formatNote);
    if (!challenge.valid) throw new CliError('failed', ['Its template is not valid.', ...warnings].join('\n'));
    for (const warning of warnings) printMessage(warning);
    const { images: node } = await this.clusters.open();
    const images = await loadChallengeImages(challenge, { node, builder, built, folder });
    return async (trialSecurity) => {
      const imported = trialSecurity ? await reimportChallenge(draft, { ...options, trialSecurity }) : challenge;
      return { ...imported, template: withImages(imported.template, images) };
    };
  }
}
