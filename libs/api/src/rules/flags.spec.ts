import { maskFlags, personalFlag, storedFlag } from './flags';

it('puts the random part inside the braces', () => {
  expect([personalFlag('ctf{web}', 'ab'), personalFlag('ctf{}', 'ab')]).toEqual(['ctf{web_ab}', 'ctf{ab}']);
  expect(personalFlag('ctf{web}')).not.toBe(personalFlag('ctf{web}'));
});

it("drops a file's last line break, and takes an empty value for none", () => {
  expect([storedFlag('ctf{a b}\r\n'), storedFlag('\n')]).toEqual(['ctf{a b}', undefined]);
});

it("masks the flag, another team's, and one that was cut short", () => {
  expect(maskFlags('a ctf{mine} b ctf{theirs} c plain\nd ctf{mi', ['ctf{mine}', 'plain'])).toBe(
    'a [flag] b [flag] c [flag]\nd [flag]',
  );
});
