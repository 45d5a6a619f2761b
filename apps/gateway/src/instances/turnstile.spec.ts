import { Turnstile } from './turnstile';

function queueOf(count: number): { began: number[]; end: ((error?: Error) => void)[]; outcomes: Promise<unknown>[] } {
  const turnstile = new Turnstile({ atOnce: 2, patienceMs: 1_000, tooLate: () => new Error('too late') });
  const began: number[] = [];
  const end: ((error?: Error) => void)[] = [];
  const task = (id: number) => (): Promise<number> =>
    new Promise((resolve, reject) => {
      began.push(id);
      end[id] = (error) => (error ? reject(error) : resolve(id));
    });
  const outcomes = Array.from({ length: count }, (_, id) =>
    turnstile.run(task(id)).catch(({ message }: Error) => message),
  );
  return { began, end, outcomes };
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('lets the next one in when a task ends, well or badly', async () => {
  const { began, end, outcomes } = queueOf(5);
  expect(began).toEqual([0, 1]);
  end[1]?.();
  await jest.advanceTimersByTimeAsync(0);
  expect(began).toEqual([0, 1, 2]);
  end[0]?.(new Error('broken'));
  await jest.advanceTimersByTimeAsync(0);
  expect(began).toEqual([0, 1, 2, 3]);
  expect(await Promise.all(outcomes.slice(0, 2))).toEqual(['broken', 1]);
});

it('never runs a task that has given up, and never cuts one short that has begun', async () => {
  const { began, end, outcomes } = queueOf(4);
  end[0]?.();
  await jest.advanceTimersByTimeAsync(1_000);
  end[1]?.();
  end[2]?.();
  expect(await Promise.all(outcomes)).toEqual([0, 1, 2, 'too late']);
  expect(began).toEqual([0, 1, 2]);
});
