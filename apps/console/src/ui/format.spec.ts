import { formatAge, formatCountdown, formatDateTime, formatElapsed } from './format';

it.each([
  [-5_000, '0:00'],
  [59_999, '0:59'],
  [245_000, '4:05'],
  [3_845_000, '1:04:05'],
  [51 * 3_600_000, '2d 3h'],
  [130 * 24 * 3_600_000, '4 months'],
  [26_304 * 24 * 3_600_000, '72 years'],
])('counts down %i ms as %s', (ms, text) => expect(formatCountdown(ms)).toBe(text));

it.each([
  [9, '9 ms'],
  [2_140, '2.1 s'],
  [4_000, '4 s'],
  [150_000, '2.5 min'],
])('writes %i ms as %s', (ms, text) => expect(formatElapsed(ms)).toBe(text));

it.each([
  [-2_000, 'just now'],
  [59_999, 'just now'],
  [119 * 60_000, '119 min ago'],
  [47.9 * 3_600_000, '47 h ago'],
  [48 * 3_600_000, '2 days ago'],
])('writes an age of %i ms as %s', (ms, text) => expect(formatAge(ms)).toBe(text));

it('gives the year of a date only if that is another year', () => {
  expect(formatDateTime('2099-06-01T12:00:00Z', 'day')).toContain('2099');
  expect(formatDateTime(Date.now(), 'day')).not.toContain(String(new Date().getFullYear()));
});
