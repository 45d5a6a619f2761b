import { Injectable } from '@nestjs/common';
import { flagDigestsOf, type FlagOwnerRecord, KeyValueBuckets, MAX_LISTED, newestThatFit } from '@kimo/bus';
import { type FlagRecipient, type FlagReport, Refusal } from '@kimo/contracts';
import { flagDigest, isLiveInstance, isSpare } from '@kimo/domain';
import { Logger } from '@kimo/service';
import { isSameSecret } from '../auth/credentials';
import { ChallengeLookup } from '../challenges/challenge-lookup.service';
import { FlagReader } from '../challenges/flag-reader.service';
import { RevokedFlags } from './revoked-flags.service';

// This leaves room in one NATS message for the rest of the report.
const MAX_RECIPIENT_BYTES = 800_000;

/** One recipient for each template and team, oldest first. Of two records, the earlier one in `owners` counts. */
function toRecipients(owners: readonly FlagOwnerRecord[]): FlagRecipient[] {
  const recipients = new Map<string, FlagRecipient>();
  for (const { template, team, teamName, player, playerName, instance, issuedAt } of owners) {
    const key = JSON.stringify([template, team]);
    if (!recipients.get(key)?.issuedAt)
      recipients.set(key, { template, team, teamName, player, playerName, instance, issuedAt });
  }
  const timeOf = ({ issuedAt }: FlagRecipient): number => (issuedAt ? Date.parse(issuedAt) : 0);
  return [...recipients.values()].sort((a, b) => timeOf(a) - timeOf(b));
}

/** Looks up and revokes flags for organisers. */
@Injectable()
export class FlagReportService {
  constructor(
    private readonly challenges: ChallengeLookup,
    private readonly flagReader: FlagReader,
    private readonly buckets: KeyValueBuckets,
    private readonly revokedFlags: RevokedFlags,
    private readonly logger: Logger,
  ) {}

  /** Throws `not_found` for a flag that KIMO does not know. */
  async lookUp(flag: string): Promise<FlagReport> {
    const digest = flagDigest(flag);
    const templates = this.challenges.listTemplateNames();
    const [registered, staticFlags, revokedAt = null] = await Promise.all([
      this.buckets.flags.listOwners(digest, templates),
      Promise.all(templates.map((template) => this.flagReader.readStaticFlag(template))),
      this.revokedFlags.findRevokedAt(digest),
    ]);
    const recipients = toRecipients([...registered, ...this.challenges.findFlagOwners(digest)]);
    const staticFlagOf = templates.filter((_, at) => isSameSecret(flag, staticFlags[at])).sort();
    if (recipients.length === 0 && staticFlagOf.length === 0 && !revokedAt)
      throw new Refusal('not_found', 'KIMO knows no such flag. It must match exactly, and is kept for 30 days.');
    return {
      issuedTo: newestThatFit(recipients.slice(0, MAX_LISTED).reverse(), MAX_RECIPIENT_BYTES).reverse(),
      total: recipients.length,
      staticFlagOf,
      liveInstances: this.listLiveInstances(digest).slice(0, MAX_LISTED),
      revokedAt,
    };
  }

  /** An unknown flag is refused, so that a typing mistake does not look like a revocation. */
  async revoke(flag: string, requestId: string | undefined): Promise<FlagReport> {
    const report = await this.lookUp(flag);
    const revokedAt = await this.revokedFlags.revoke(flagDigest(flag));
    const templates = [...new Set([...report.staticFlagOf, ...report.issuedTo.map(({ template }) => template)])];
    if (!report.revokedAt) this.logger.info('revoked a flag', { templates, recipients: report.total, requestId });
    return { ...report, revokedAt };
  }

  private listLiveInstances(digest: string): string[] {
    return this.challenges
      .findInstancesByFlagDigest(digest)
      .filter((instance) => isLiveInstance(instance) && !isSpare(instance) && flagDigestsOf(instance).at(-1) === digest)
      .map(({ metadata }) => metadata.name)
      .sort();
  }
}
