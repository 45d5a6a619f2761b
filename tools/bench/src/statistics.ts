/** Uses the nearest-rank method, so the result is always a value that was measured. */
export function percentile(samples: readonly number[], rank: number): number {
  const value = [...samples].sort((a, b) => a - b)[Math.max(0, Math.ceil((rank * samples.length) / 100) - 1)];
  if (value === undefined) throw new Error('Nothing was measured.');
  return value;
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 50);
}

export function sum(samples: readonly number[]): number {
  return samples.reduce((total, sample) => total + sample, 0);
}

export function mean(samples: readonly number[]): number {
  if (samples.length === 0) throw new Error('Nothing was measured.');
  return sum(samples) / samples.length;
}

export function countOccurrences(names: readonly string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}
