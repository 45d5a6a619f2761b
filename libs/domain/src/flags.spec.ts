import { checkFlag, maskFlags, perInstanceFlag, trimFlag } from './flags';

it('puts the random part inside the braces', () => {
  expect([perInstanceFlag('ctf{web}', 'ab'), perInstanceFlag('ctf{}', 'ab')]).toEqual(['ctf{web_ab}', 'ctf{ab}']);
  expect(perInstanceFlag('ctf{web}')).not.toBe(perInstanceFlag('ctf{web}'));
});

it("drops a file's last line break, and takes an empty value for none", () => {
  expect([trimFlag('ctf{a b}\r\n'), trimFlag('\n')]).toEqual(['ctf{a b}', undefined]);
});

it("masks the flag, another team's, and one that was cut short", () => {
  expect(maskFlags('a ctf{mine} b ctf{theirs} c plain\nd ctf{mi', ['ctf{mine}', 'plain'])).toBe(
    'a [flag] b [flag] c [flag]\nd [flag]',
  );
});

it("gives a check a flag of the same form and length that is never the player's", () => {
  expect(checkFlag('ctf{a_secret_of_21_chars_}')).toMatch(/^ctf\{[0-9a-f]{21}\}$/);
  expect(checkFlag('ctf{}')).toMatch(/^ctf\{[0-9a-f]{16}\}$/);
  expect(checkFlag('FLAG-1')).toMatch(/^FLAG-1_[0-9a-f]{16}$/);
});
