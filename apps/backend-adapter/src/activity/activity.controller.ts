import { BusController, type BusRequest, OnBusRequest } from '@kimo/bus';
import type { ActivityReport } from '@kimo/contracts';
import { Clock } from '@kimo/service';
import { EventIndex } from '../event-index/event-index.service';
import { buildActivityReport } from './activity-report';

@BusController()
export class ActivityController {
  constructor(
    private readonly index: EventIndex,
    private readonly clock: Clock,
  ) {}

  @OnBusRequest('kimo.adapter.activity')
  async getReport({ windowMs }: BusRequest<'kimo.adapter.activity'>): Promise<ActivityReport> {
    const { timelines } = await this.index.current();
    return buildActivityReport(timelines, windowMs, this.clock.now());
  }
}
