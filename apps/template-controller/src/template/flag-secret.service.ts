import { Injectable } from '@nestjs/common';
import type { TemplateSpec } from '@kimo/crd';
import { digestOf, hasBraces, originalUidOf, SPEC_DEFAULTS, type TemplateProblem, trimFlag } from '@kimo/domain';
import { type Secret, secretValue } from '@kimo/kube';
import { ConfigMapSecretCaches } from './configmap-secret-caches';

interface FlagSummary {
  /**
   * Changes when the flag does. The Secret's UID is the salt, so that a revision's name cannot confirm a guessed flag.
   */
  readonly fingerprint: string;
  readonly hasBraces: boolean;
}

interface FlagCheck {
  readonly fingerprint?: string;
  readonly problems: TemplateProblem[];
}

/** Checks the Secret that holds a template's flag. No flag is kept in memory. */
@Injectable()
export class FlagSecretService {
  /** The informer replaces a Secret's object on each change, so each version is read once. */
  private readonly summariesBySecret = new WeakMap<Secret, ReadonlyMap<string, FlagSummary>>();

  constructor(private readonly sources: ConfigMapSecretCaches) {}

  async checkFlag({ flagSecretRef, flagMode }: TemplateSpec): Promise<FlagCheck> {
    if (!flagSecretRef) return { problems: [] };
    const { name, key = SPEC_DEFAULTS.flagKey } = flagSecretRef;
    const failWith = (reason: 'FlagSecretMissing' | 'FlagNotBraced', message: string): FlagCheck => ({
      problems: [{ reason, path: ['flagSecretRef'], message }],
    });
    const cachedSecret = this.sources.secrets.get(name);
    if (!cachedSecret)
      return failWith('FlagSecretMissing', `names the Secret ${name}, which does not exist: create it`);
    const flag = (await this.readSummaries(cachedSecret)).get(key);
    if (!flag) return failWith('FlagSecretMissing', `needs a flag under the key ${key} of the Secret ${name}`);
    if (flagMode === 'perInstance' && !flag.hasBraces)
      return failWith(
        'FlagNotBraced',
        'must hold a flag such as ctf{text}: perInstance adds its part inside the braces',
      );
    return { fingerprint: flag.fingerprint, problems: [] };
  }

  private async readSummaries(cachedSecret: Secret): Promise<ReadonlyMap<string, FlagSummary>> {
    const known = this.summariesBySecret.get(cachedSecret);
    if (known) return known;
    const secret = await this.sources.secrets.api.get(cachedSecret.metadata.name);
    const summaries = new Map<string, FlagSummary>();
    for (const key of Object.keys(secret?.data ?? {})) {
      const flag = trimFlag(secretValue(secret, key));
      if (flag)
        summaries.set(key, {
          fingerprint: digestOf(32, originalUidOf(secret ?? cachedSecret), flag),
          hasBraces: hasBraces(flag),
        });
    }
    this.summariesBySecret.set(cachedSecret, summaries);
    return summaries;
  }
}
