import type { InstanceEvent } from '@kimo/backend';
import { Answers, type Ask, BusController, EventLog, MAX_LISTED, newestThatFit } from '@kimo/bus';

@BusController()
export class HistoryHandler {
  constructor(private readonly eventLog: EventLog) {}

  @Answers('kimo.adapter.history')
  async history({ team }: Ask<'kimo.adapter.history'>): Promise<InstanceEvent[]> {
    return newestThatFit(await this.eventLog.history(team, MAX_LISTED));
  }
}
