import { setImmediate as nextTurn } from 'node:timers/promises';
import { EventLoopBudget } from './event-loop-budget';

function chunksUntilSpent(budget: EventLoopBudget, bytes: number): number {
  let chunks = 1;
  while (budget.spend(bytes)) chunks++;
  return chunks;
}

it('gives each instance its own budget, anew in each turn, and charges for small chunks too', async () => {
  const [flooded, quiet] = [new EventLoopBudget(), new EventLoopBudget()];
  expect(chunksUntilSpent(flooded, 65_536)).toBe(32);
  expect([flooded.spend(1), quiet.spend(1)]).toEqual([false, true]);
  await nextTurn();
  expect(chunksUntilSpent(flooded, 1)).toBe(256);
});

it('resumes those that wait in order, a few in each turn', async () => {
  const budget = new EventLoopBudget();
  const resumed: number[] = [];
  for (let index = 0; index < 40; index++) budget.wait(() => resumed.push(index));
  await nextTurn();
  expect(resumed).toHaveLength(32);
  await nextTurn();
  expect(resumed).toEqual([...Array(40).keys()]);
});
