import type { Security } from '@kimo/crd';
import { exceptionsOf, SPEC_DEFAULTS } from '@kimo/domain';
import { durationMs } from '@kimo/primitives';
import { containersOf, type NamedContainer } from '../build/container-images';
import { CliError } from '../command-line/cli-error';
import { printMessage } from '../command-line/output';
import type { ImportedChallenge } from '../import/challenge';
import { renderManifest } from '../yaml/render-manifest';
import { findLeastExceptions } from './least-exceptions';
import { type ContainerUser, securityFor } from './security-for';
import type { TestOutcome, Tightening } from './test-result';

type SecurityByContainer = ReadonlyMap<string, Security>;

export interface TightenOptions {
  /** Imports the challenge as if its kimo.yaml had these fields. The flag's owner, for one, depends on them. */
  readonly reimport: (security: SecurityByContainer) => Promise<ImportedChallenge>;
  readonly test: (challenge: ImportedChallenge) => Promise<TestOutcome>;
  /** How long the unchanged challenge took to pass. */
  readonly passedInMs: number;
}

const MIN_START_TIMEOUT_MS = 60_000;

const exceptionNames = (security?: Security): string[] => exceptionsOf(security).map(({ name }) => name);

function securityOf({ template }: ImportedChallenge, container: string): Security {
  return containersOf(template.spec).find(({ name }) => name === container)?.security ?? {};
}

function formatKimoYaml([main]: readonly NamedContainer[], changes: SecurityByContainer): string {
  const security = changes.get(main?.name ?? '');
  const companions = [...changes]
    .filter(([name]) => name !== main?.name)
    .map(([name, each]) => ({ name, security: each }));
  return renderManifest({ ...(security && { container: { security } }), ...(companions.length > 0 && { companions }) });
}

/** Finds the least exceptions with which a challenge's solver still wins, one container after another. */
export class Tightener {
  private readonly changes = new Map<string, Security>();
  private readonly notAllowed = new Set<string>();

  constructor(
    private readonly challenge: ImportedChallenge,
    private readonly options: TightenOptions,
  ) {}

  async run(): Promise<Tightening> {
    const containers = containersOf(this.challenge.template.spec);
    for (const container of containers) await this.tighten(container);
    return {
      before: this.challenge.exceptions,
      after: (await this.options.reimport(this.changes)).exceptions,
      kimoYaml: this.changes.size > 0 ? formatKimoYaml(containers, this.changes).trimEnd() : null,
      notAllowed: [...this.notAllowed].sort(),
    };
  }

  private async tighten({ name, security = {} }: NamedContainer): Promise<void> {
    const asked = exceptionNames(security);
    if (asked.length === 0) return;
    const imageUser = await this.findImageUser(name);
    const least = await findLeastExceptions(asked, !imageUser.runAsUser, (exceptions) =>
      this.wins(name, exceptions, securityFor(exceptions, security, imageUser)),
    );
    if (least.join() !== asked.join()) this.changes.set(name, securityFor(least, security, imageUser));
  }

  /** The import gives a hardened container its image's user, unless that is root. */
  private async findImageUser(container: string): Promise<ContainerUser> {
    const hardened = await this.options.reimport(new Map([[container, { profile: 'hardened' }]]));
    const { runAsUser, runAsGroup } = securityOf(hardened, container);
    return { runAsUser, runAsGroup };
  }

  private async wins(container: string, exceptions: readonly string[], security: Security): Promise<boolean> {
    const trial = await this.options.reimport(new Map([...this.changes, [container, security]]));
    // The import puts back what it knows to be needed, such as a writable root for a flag that is moved.
    const isNarrowed = exceptionNames(securityOf(trial, container)).every((name) => exceptions.includes(name));
    if (!trial.valid || !isNarrowed) return false;
    const outcome = await this.options.test(this.withShorterStart(trial)).catch((error: unknown) => {
      if (!(error instanceof CliError) || error.reason !== 'exception_not_allowed') throw error;
      for (const name of exceptions) if (!this.challenge.exceptions.includes(name)) this.notAllowed.add(name);
      return undefined;
    });
    if (!outcome) return false;
    if (outcome.result === 'error')
      throw new CliError('failed', `A trial of --tighten could not be run: ${outcome.message}`);
    const { name } = this.challenge.template.metadata;
    printMessage(`${name}: ${container} with ${exceptions.join(', ') || 'no exception'}: ${outcome.result}`);
    return outcome.result === 'passed';
  }

  /** A container that lacks a privilege may hang rather than crash, and each such trial would take startTimeout. */
  private withShorterStart(trial: ImportedChallenge): ImportedChallenge {
    const { spec } = trial.template;
    const enoughMs = Math.max(MIN_START_TIMEOUT_MS, 3 * this.options.passedInMs);
    if (enoughMs >= durationMs(spec.startTimeout ?? SPEC_DEFAULTS.startTimeout)) return trial;
    const startTimeout = `${Math.ceil(enoughMs / 1_000)}s`;
    return { ...trial, template: { ...trial.template, spec: { ...spec, startTimeout } } };
  }
}
