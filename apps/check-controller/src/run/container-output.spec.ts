import { Readable } from 'node:stream';
import { maskedTail, readUpToLimit } from './container-output';

function* forever(text: string): Iterable<Buffer> {
  for (;;) yield Buffer.from(text);
}

it.each(['y\n'.repeat(100), 'x'.repeat(16_384)])('closes a log that never ends (%#)', async (chunk) => {
  const log = Readable.from(forever(chunk));
  expect([(await readUpToLimit(log)).isCutOff, log.destroyed]).toEqual([true, true]);
});

it('joins a character that is split over two chunks', async () => {
  const bytes = Buffer.from('ctf{é}');
  const log = Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]);
  expect(await readUpToLimit(log)).toEqual({ text: 'ctf{é}', isCutOff: false });
});

it('keeps no part of a flag that either cut goes through', () => {
  expect(maskedTail({ text: 'ctf{0123456789} end', isCutOff: false }, ['ctf{0123456789}'], 8)).toBe('lag] end');
  expect(maskedTail({ text: 'some output before secret-fl', isCutOff: true }, ['secret-flag'], 99)).toBe(
    'some output befor',
  );
});
