import { pastedToken, tokenFault } from './token-text';

it.each([
  ['  abc.def\n', 'abc.def'],
  ['Bearer abc', 'abc'],
  ['Authorization: bearer abc', 'abc'],
  ['http://ctf.example/#token=a+b/c==', 'a+b/c=='],
  ['http://ctf.example/#token=a%2Bb&from=mail', 'a+b'],
  ['http://ctf.example/#token=100%', '100%'],
])('finds the token in %j', (text, token) => {
  expect(pastedToken(text)).toBe(token);
  expect(tokenFault(token)).toBeUndefined();
});

it.each(['', 'two words', 'cut…off'])('says why %j cannot be a token', (token) => {
  expect(tokenFault(token)).toMatch(/token/);
});
