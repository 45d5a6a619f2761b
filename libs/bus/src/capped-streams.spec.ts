import fc from 'fast-check';
import { CAPPED_STREAMS, cappedStreamLimits } from './capped-streams';

const CAPACITY = 1_000_000;
const limitsAt = (uncappedBytes: number): number[] => [
  ...cappedStreamLimits(CAPPED_STREAMS, CAPACITY, uncappedBytes).values(),
];

it('gives each capped stream its share while the events take up to half of the storage', () => {
  expect(limitsAt(CAPACITY / 2)).toEqual(CAPPED_STREAMS.map(({ share }) => Math.floor(share * CAPACITY)));
});

it('never lets the capped streams into the last tenth of the storage, and never lifts a limit', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 2 * CAPACITY }), (uncappedBytes) => {
      const limits = limitsAt(uncappedBytes);
      const total = limits.reduce((sum, limit) => sum + limit, 0);
      expect(Math.min(...limits)).toBeGreaterThan(0);
      expect(total).toBeLessThanOrEqual(Math.max(limits.length, 0.9 * CAPACITY - uncappedBytes));
    }),
  );
});
