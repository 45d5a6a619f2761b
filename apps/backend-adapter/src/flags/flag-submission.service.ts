import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import type { FlagSubmission, FlagSubmissionResult } from '@kimo/contracts';
import { Logger } from '@kimo/service';
import { ChallengeLookup } from '../challenges/challenge-lookup.service';
import { GatewayClient } from '../gateway-client/gateway-client.service';
import { isOwnedBySubmitter } from './flag-ownership';
import { FlagVerifier } from './flag-verifier.service';
import { SharedFlagsService } from './shared-flags.service';

const verdicts = new Counter({
  name: 'kimo_flag_verdicts_total',
  help: 'Flags that were verified.',
  labelNames: ['result'],
});
for (const result of ['correct', 'incorrect', 'shared']) verdicts.inc({ result }, 0);

/** Verifies a submitted flag, and then records a shared flag or stops the solved instance. */
@Injectable()
export class FlagSubmissionService {
  constructor(
    private readonly verifier: FlagVerifier,
    private readonly challenges: ChallengeLookup,
    private readonly sharedFlags: SharedFlagsService,
    private readonly gateway: GatewayClient,
    private readonly logger: Logger,
  ) {}

  async submit(submission: FlagSubmission, requestId: string): Promise<FlagSubmissionResult> {
    const verdict = await this.verifier.verify(submission);
    verdicts.inc({ result: verdict.result });
    if (verdict.result === 'shared') await this.sharedFlags.record(submission, verdict, requestId);
    if (verdict.result !== 'correct' || !submission.stop) return verdict;
    try {
      await this.stopSolvedInstances(submission, requestId);
      return verdict;
    } catch (error) {
      this.logger.warnThrottled('cannot stop a solved instance', error, { requestId });
      return { ...verdict, stopped: false };
    }
  }

  private async stopSolvedInstances(submission: FlagSubmission, requestId: string): Promise<void> {
    const { team, template } = submission;
    const solved = this.challenges
      .findLiveInstances(team, template)
      .filter(({ spec }) => isOwnedBySubmitter(this.challenges.findTemplate(template), spec, submission));
    for (const { metadata, spec } of solved)
      await this.gateway.stopInstance({ team, player: spec.player, template, name: metadata.name }, requestId);
  }
}
