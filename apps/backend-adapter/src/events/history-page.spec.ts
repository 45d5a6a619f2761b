import fc from 'fast-check';
import type { InstanceEvent } from '@kimo/contracts';
import { anEvent } from '@kimo/testing';
import { TeamHistories } from '../event-index/team-histories';
import { historyPageOf } from './history-page';

function historiesOf(events: readonly InstanceEvent[]): TeamHistories {
  const histories = new TeamHistories();
  events.forEach((event, index) => histories.add({ position: index + 1, event }));
  return histories;
}

/** Every page of the team's history, from the newest on. */
function pagesOf(histories: TeamHistories, team: string, limit: number, from = 1): InstanceEvent[][] {
  const pages: InstanceEvent[][] = [];
  for (let before: number | undefined = Infinity; before;) {
    const { items, next } = historyPageOf(histories.newestFirst(team, from, before), limit);
    pages.push(items);
    before = next === undefined ? undefined : Number(next);
  }
  return pages;
}

it("gives each of a team's kept events once and in order, whatever the page size", () => {
  const teams = ['red', 'red\tblue', '赤\n', 're'];
  const anyEvent = fc.record({ team: fc.constantFrom(...teams), length: fc.constantFrom(0, 9_000, 70_000) });
  fc.assert(
    fc.property(
      fc.array(anyEvent, { maxLength: 40, size: 'max' }),
      fc.integer({ min: 1, max: 9 }),
      fc.integer({ min: 1, max: 20 }),
      (drafts, limit, from) => {
        const events = drafts.map(({ team, length }, at) =>
          anEvent('web', at + 1, { team, message: 'é\t'.repeat(length / 2) }),
        );
        const histories = historiesOf(events);
        histories.forgetBefore(from);
        for (const team of teams) {
          const kept = events.slice(from - 1).filter(({ data }) => data.team === team);
          const pages = pagesOf(histories, team, limit, from);
          expect(pages.toReversed().flat()).toEqual(kept);
          expect(pages.every(({ length }) => length <= limit && (length > 0 || kept.length === 0))).toBe(true);
        }
      },
    ),
    { numRuns: 25 },
  );
});

it('keeps apart teams that share a chunk', () => {
  const events = Array.from({ length: 1_800 }, (_, at) =>
    anEvent('web', at + 1, { team: `team-${at % 600}`, message: 'x'.repeat(9_000) }),
  );
  const sequences = pagesOf(historiesOf(events), 'team-1', 2).map((page) => page.map(({ data }) => data.sequence));
  expect(sequences).toEqual([[602, 1_202], [2]]);
});
