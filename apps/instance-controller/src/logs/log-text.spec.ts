import { Readable } from 'node:stream';
import fc from 'fast-check';
import { flagDigest } from '@kimo/domain';
import { lastLines, maskLog, readEnd } from './log-text';

describe('lastLines', () => {
  it.each([
    ['one\ntwo\nthree\n', 'two\nthree\n'],
    ['short\n', 'short\n'],
    ['a line that is too long', 'at is too long'.slice(-14)],
  ])('cuts %j to %j', (text, tail) => {
    expect(lastLines(text, 16)).toBe(tail);
  });

  it('gives an end of the text that fits as JSON, whatever the characters', () => {
    fc.assert(
      fc.property(
        fc.string({ unit: fc.constantFrom('a', '\n', '\0', '赤', '🚩'), maxLength: 200, size: 'max' }),
        (text) => {
          const tail = lastLines(text, 50);
          expect(text.endsWith(tail) && (tail !== '' || text === '')).toBe(true);
          expect(Buffer.byteLength(JSON.stringify(tail))).toBeLessThanOrEqual(50);
        },
      ),
    );
  });
});

it('reads the end of a long stream', async () => {
  const chunks = Array.from({ length: 100 }, (_, index) => Buffer.from(`${index},`));
  expect(await readEnd(Readable.from(chunks), 9)).toBe('97,98,99,');
});

describe('maskLog', () => {
  const log = 'a ctf{one} b other{two} FLAG=hunter2 {"json":1}';

  it('masks only the known flags while the Secret can be read', () => {
    expect(maskLog(log, { flags: ['ctf{zero}'] })).toBe('a [flag] b other{two} FLAG=hunter2 {"json":1}');
  });

  it('masks by form and by digest once the Secret is gone', () => {
    expect(maskLog(log, { flags: [], lost: { digest: flagDigest('hunter2') } })).toBe(
      'a [flag] b [flag] FLAG=[flag] {"json":1}',
    );
  });
});
