import { Injectable } from '@nestjs/common';
import { type FlagOwnerRecord, KeyValueBuckets } from '@kimo/bus';
import { type FlagSubmission, type FlagVerdict, Refusal } from '@kimo/contracts';
import { flagDigest } from '@kimo/domain';
import { isSameSecret } from '../auth/credentials';
import { ChallengeLookup } from '../challenges/challenge-lookup.service';
import { FlagReader } from '../challenges/flag-reader.service';
import { countsForSubmitter, findSoleOwner } from './flag-ownership';
import { RevokedFlags } from './revoked-flags.service';

/** Resolves to true as soon as one answer is true. A failure counts only if no answer is true. */
async function isAnyTrue(answers: readonly Promise<boolean>[]): Promise<boolean> {
  const firstTrue = new Promise<true>((resolve) => {
    for (const answer of answers)
      answer.then(
        (isTrue) => isTrue && resolve(true),
        () => undefined,
      );
  });
  const all = Promise.allSettled(answers).then(async () => (await Promise.all(answers)).includes(true));
  return Promise.race([firstTrue, all]);
}

/** Finds out whose flag was submitted. If a Secret or a bucket cannot be read, `verify` rejects and never guesses. */
@Injectable()
export class FlagVerifier {
  constructor(
    private readonly challenges: ChallengeLookup,
    private readonly flagReader: FlagReader,
    private readonly buckets: KeyValueBuckets,
    private readonly revokedFlags: RevokedFlags,
  ) {}

  async verify(submission: FlagSubmission): Promise<FlagVerdict> {
    const digest = flagDigest(submission.flag);
    const verdict = await this.judgeByOwners(digest, submission);
    return verdict.result !== 'incorrect' && (await this.revokedFlags.has(digest)) ? { result: 'incorrect' } : verdict;
  }

  private async judgeByOwners(digest: string, submission: FlagSubmission): Promise<FlagVerdict> {
    const template = this.challenges.findTemplate(submission.template);
    const counts = (owner: FlagOwnerRecord): boolean => countsForSubmitter(template, owner, submission);
    const cached = this.challenges.findFlagOwners(digest).filter((owner) => owner.template === submission.template);
    if (cached.some(counts)) return { result: 'correct' };

    // The registry also knows the flags of instances that no longer exist.
    const registered = this.buckets.flags.findOwners(digest, submission);
    const isCorrect = await isAnyTrue([
      registered.then((owners) => owners.some(counts)),
      this.flagReader.readStaticFlag(submission.template).then((flag) => isSameSecret(submission.flag, flag)),
    ]);
    if (isCorrect) return { result: 'correct' };

    const issue = findSoleOwner([...cached, ...(await registered)]);
    const owner = issue && { ...issue.issuedTo, template: submission.template };
    if (owner && !(await this.buckets.flags.hasOwnerBesides(digest, owner))) return { result: 'shared', ...issue };
    if (!template) throw new Refusal('not_found', `There is no template named ${submission.template}.`);
    return { result: 'incorrect' };
  }
}
