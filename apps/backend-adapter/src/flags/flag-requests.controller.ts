import { randomUUID } from 'node:crypto';
import { Ctx, Payload } from '@nestjs/microservices';
import { BusController, type BusRequest, OnBusRequest, type RequestContext } from '@kimo/bus';
import type { FlagReport, FlagSubmissionResult } from '@kimo/contracts';
import { FlagReportService } from './flag-report.service';
import { FlagSubmissionService } from './flag-submission.service';

/** Answers the gateway's admin routes about flags. */
@BusController()
export class FlagRequestsController {
  constructor(
    private readonly submissions: FlagSubmissionService,
    private readonly reports: FlagReportService,
  ) {}

  @OnBusRequest('kimo.adapter.verify-flag')
  verify(
    @Payload() submission: BusRequest<'kimo.adapter.verify-flag'>,
    @Ctx() { requestId = randomUUID() }: RequestContext,
  ): Promise<FlagSubmissionResult> {
    return this.submissions.submit(submission, requestId);
  }

  @OnBusRequest('kimo.adapter.look-up-flag')
  lookUp({ flag }: BusRequest<'kimo.adapter.look-up-flag'>): Promise<FlagReport> {
    return this.reports.lookUp(flag);
  }

  @OnBusRequest('kimo.adapter.revoke-flag')
  revoke(
    @Payload() { flag }: BusRequest<'kimo.adapter.revoke-flag'>,
    @Ctx() { requestId }: RequestContext,
  ): Promise<FlagReport> {
    return this.reports.revoke(flag, requestId);
  }
}
