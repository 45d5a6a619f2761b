import { Injectable } from '@nestjs/common';
import { type HealthIssue, healthIssue } from '@kimo/contracts';
import { CtfdRules } from '../ctfd-rules/ctfd-rules.service';

/** Finds out whether CTFd accepts KIMO's admin token. Players notice nothing when it does not. */
@Injectable()
export class CtfdTokenCheck {
  constructor(private readonly rules: CtfdRules) {}

  run(): HealthIssue[] {
    const failure = this.rules.adminTokenFailure;
    if (!failure) return [];
    const detail = `KIMO does not learn of bans, a pause or prerequisites. If the token has expired, put a new one in KIMO_CTFD_ADMIN_TOKEN. The error: ${failure.error}.`;
    return [healthIssue('ctfd_token_failing', failure.since, 'KIMO cannot read CTFd with its admin token', detail)];
  }
}
