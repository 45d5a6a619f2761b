import { parseEventTimes, whyEventIsClosed } from './event-state';

it.each([
  ["window.init = {\n 'teamName': null,\n 'start': 100,\n 'end': 200,\n}", { startsAt: 100_000, endsAt: 200_000 }],
  ["var init = { 'start': null, 'end': \"200\" }", { endsAt: 200_000 }],
  ["window.init = { 'start': \"\", 'end': null }; other = { 'end': 5 }", {}],
  ["<p>'end': 200</p>", {}],
])('reads the times in %j', (page, times) => {
  expect(parseEventTimes(page)).toEqual(times);
});

it.each([
  [{}, undefined],
  [{ startsAt: 10, endsAt: 11 }, undefined],
  [{ startsAt: 11 }, 'The event has not started yet.'],
  [{ endsAt: 10, isPaused: true }, 'The event has ended.'],
  [{ isPaused: true }, 'The event is paused.'],
])('judges %j at the time 10', (state, why) => {
  expect(whyEventIsClosed(state, 10)).toBe(why);
});
