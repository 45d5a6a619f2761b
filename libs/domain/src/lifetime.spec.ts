import type { InstanceSpec } from '@kimo/crd';
import { toTimestamp } from '@kimo/primitives';
import { expiryOf, extendableFrom, planExtension } from './lifetime';

const MINUTE = 60_000;
const T0 = Date.parse('2030-01-01T10:00:00Z');
const at = (minute: number): string => toTimestamp(T0 + minute * MINUTE);
const status = { startedAt: toTimestamp(T0), ttl: '10m', maxLifetime: '25m' };

/** The expiry in minutes after an extension at that minute, or what was done instead. */
function extend(minute: number, spec: Partial<InstanceSpec> = {}, ttl?: string, unlimited = false): number | string {
  const full = { templateRef: 'web', ...spec };
  const plan = planExtension(full, status, { ttl, unlimited }, T0 + minute * MINUTE);
  if (plan.do !== 'write') return plan.do;
  return (
    (expiryOf({ ...full, ...plan.spec, extendedUntil: plan.spec.extendedUntil ?? undefined }, status) - T0) / MINUTE
  );
}

it('sets the expiry to now plus the ttl', () => expect(extend(7)).toBe(17));
it('stops at maxLifetime', () => expect(extend(16, { extendedAt: toTimestamp(T0 + 9 * MINUTE) })).toBe(25));
it('refuses once maxLifetime is reached', () =>
  expect(extend(20, { extendedAt: toTimestamp(T0 + 16 * MINUTE) })).toBe('refuse'));
it('lets an admin pass maxLifetime', () => expect(extend(5, {}, '2h', true)).toBe(125));
it("holds a platform's ttl to maxLifetime", () => expect(extend(5, {}, '2h')).toBe(25));
it('lets nobody pass notAfter', () =>
  expect(extend(5, { notAfter: toTimestamp(T0 + 12 * MINUTE) }, '2h', true)).toBe(12));
it("never takes back an admin's extension", () =>
  expect(extend(1, { extendedUntil: toTimestamp(T0 + 20 * MINUTE) })).toBe('nothing'));

it('after 100 extensions, makes only those that gain much or reach maxLifetime', () => {
  const oftenExtended = { extendCount: 100, extendedAt: toTimestamp(T0 + 14 * MINUTE) };
  expect([extend(1, { extendCount: 99 }), extend(1, { extendCount: 100 })]).toEqual([11, 'nothing']);
  expect([extend(3, { extendCount: 100 }), extend(15, oftenExtended)]).toEqual([13, 25]);
});

it.each<Partial<InstanceSpec>>([
  { extendedAt: at(4) },
  { extendedAt: at(4), extendCount: 100 },
  { extendedAt: at(14), extendCount: 100 },
  { extendCount: 100, notAfter: at(11) },
])('says from when an extension adds time, for %j', (spec) => {
  const minute = ((extendableFrom({ templateRef: 'web', ...spec }, status) ?? NaN) - T0) / MINUTE;
  expect([extend(minute - 0.1, spec), extend(minute + 0.1, spec)]).toEqual(['nothing', expect.any(Number)]);
});

it('has nothing to extend before the start, or without a ttl', () => {
  for (const unending of [{ ttl: '10m' }, { startedAt: toTimestamp(T0) }]) {
    expect(expiryOf({ templateRef: 'web' }, unending)).toBe(Infinity);
    expect(planExtension({ templateRef: 'web' }, unending, { unlimited: false }, T0)).toEqual({
      do: 'nothing',
      because: 'ttl' in unending ? 'notStarted' : 'alwaysOn',
    });
  }
});

describe.each([
  ['roundEnd', (minute: number) => [{ templateRef: 'web' }, { ...status, closesAt: at(minute) }] as const],
  ['notAfter', (minute: number) => [{ templateRef: 'web', notAfter: at(minute) }, status] as const],
])('the limit %s', (kind, limitedTo) => {
  it.each([{ unlimited: false }, { ttl: '1h', unlimited: false }, { ttl: '1h', unlimited: true }])(
    'refuses the extension %j, and is named',
    (request) => {
      expect(expiryOf(...limitedTo(2))).toBe(T0 + 2 * MINUTE);
      expect(planExtension(...limitedTo(2), request, T0)).toEqual({
        do: 'refuse',
        limit: { kind, at: T0 + 2 * MINUTE },
      });
    },
  );

  it('lets an admin bring the expiry forward', () =>
    expect(planExtension(...limitedTo(2), { ttl: '1m', unlimited: true }, T0).do).toBe('write'));

  it('does not shorten what an extension writes, because the limit may move', () =>
    expect(planExtension(...limitedTo(12), { ttl: '20m', unlimited: false }, T0)).toMatchObject({
      spec: { extendedUntil: at(20) },
    }));
});

it('gives an always-on instance no expiry for its round', () =>
  expect(expiryOf({ templateRef: 'web' }, { startedAt: at(0), closesAt: at(2) })).toBe(Infinity));
