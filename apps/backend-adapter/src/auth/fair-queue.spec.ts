import { CONCURRENCY, FairQueue } from './fair-queue';

const TASK_MS = 100;
let queue: FairQueue;
let begun: string[];
let running: number;

/** Resolves to `done`, `failed` or `overloaded`. */
function add(key: string, { fails = false, ms = TASK_MS } = {}): Promise<string> {
  const task = async (): Promise<string> => {
    begun.push(key);
    running++;
    await new Promise((resolve) => setTimeout(resolve, ms));
    running--;
    if (fails) throw new Error('failed');
    return 'done';
  };
  return queue.run(key, task).catch(({ message }: Error) => message);
}

const addMany = (count: number, ...parameters: Parameters<typeof add>): Promise<string[]> =>
  Promise.all(Array.from({ length: count }, () => add(...parameters)));

beforeEach(() => {
  jest.useFakeTimers();
  [begun, running] = [[], 0];
  const createOverloadError = (): Error => new Error('overloaded');
  queue = new FairQueue({ maxWaitMs: 5_000, maxWaiting: 500, slowMs: 200, createOverloadError });
});
afterEach(() => jest.useRealTimers());

it("begins another key's task after at most one more task of a backlog", async () => {
  void addMany(400, 'flood', { fails: true });
  const honest = add('honest');
  await jest.runAllTimersAsync();
  expect(await honest).toBe('done');
  expect(begun.indexOf('honest')).toBe(CONCURRENCY.first + 1);
});

it.each([
  ['succeed', {}, CONCURRENCY.max],
  ['fail', { fails: true }, CONCURRENCY.min],
  ['are slow', { ms: 300 }, CONCURRENCY.min],
])('adapts the concurrency to tasks that %s', async (_, options, concurrency) => {
  void addMany(500, 'key', options);
  await jest.advanceTimersByTimeAsync(3.5 * TASK_MS);
  expect(running).toBe(concurrency);
});

it('turns away the newest tasks of the longest backlog at once when it is full', async () => {
  const outcomes: string[] = [];
  for (const key of [...Array<string>(CONCURRENCY.first + 500).fill('flood'), 'a', 'b'])
    void add(key).then((outcome) => outcomes.push(`${key} ${outcome}`));
  await jest.advanceTimersByTimeAsync(0);
  expect(outcomes).toEqual(['flood overloaded', 'flood overloaded']);
});

it('never begins a task that has waited too long, and is then as good as new', async () => {
  const outcomes = addMany(400, 'flood', { fails: true });
  await jest.runAllTimersAsync();
  const turnedAway = (await outcomes).filter((outcome) => outcome === 'overloaded').length;
  expect(turnedAway).toBeGreaterThan(0);
  expect(begun).toHaveLength(400 - turnedAway);

  const later = addMany(500, 'flood');
  await jest.runAllTimersAsync();
  expect(new Set(await later)).toEqual(new Set(['done']));
});
