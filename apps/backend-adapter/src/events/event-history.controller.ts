import { BusController, type BusRequest, MAX_LISTED, newestThatFit, OnBusRequest } from '@kimo/bus';
import type { HistoryPage, TeamView } from '@kimo/contracts';
import { EventIndex } from '../event-index/event-index.service';
import { historyPageOf } from './history-page';

@BusController()
export class EventHistoryController {
  constructor(private readonly index: EventIndex) {}

  @OnBusRequest('kimo.adapter.history-page')
  async getPage({
    team,
    limit = MAX_LISTED,
    before = Infinity,
  }: BusRequest<'kimo.adapter.history-page'>): Promise<HistoryPage> {
    const { histories, firstPosition } = await this.index.current();
    return historyPageOf(histories.newestFirst(team, firstPosition, before), limit);
  }

  @OnBusRequest('kimo.adapter.teams')
  async listTeams(): Promise<TeamView[]> {
    return newestThatFit((await this.index.current()).histories.listTeams());
  }
}
