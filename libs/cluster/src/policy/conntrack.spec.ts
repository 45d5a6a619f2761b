import { flushConntrack } from './conntrack';

it('repeats a deletion that lost a race with an entry, and not one that found no entry', async () => {
  const lostRace = new Error("conntrack v1.4.7 (conntrack-tools): Operation failed: such conntrack doesn't exist");
  const run = jest
    .fn<Promise<string>, [string[]]>()
    .mockRejectedValueOnce(new Error('conntrack v1.4.7 (conntrack-tools): 0 flow entries have been deleted.'))
    .mockRejectedValueOnce(lostRace)
    .mockResolvedValue('');
  const onError = jest.fn();

  await flushConntrack('10.0.0.2', onError, run);

  expect(run.mock.calls.map(([command]) => command.slice(2).join(' '))).toEqual([
    '--orig-src 10.0.0.2',
    '--reply-src 10.0.0.2',
    '--reply-src 10.0.0.2',
  ]);
  expect(onError.mock.calls).toEqual([[lostRace]]);
});
