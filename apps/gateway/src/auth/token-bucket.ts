export interface Bucket {
  readonly tokens: number;
  readonly at: number;
}

const MINUTE_MS = 60_000;

/** A minute's allowance may be spent at once, and comes back evenly. */
export function take(
  bucket: Bucket | undefined,
  perMinute: number,
  now: number,
): { bucket: Bucket } | { waitMs: number } {
  const tokens = bucket ? Math.min(perMinute, bucket.tokens + ((now - bucket.at) * perMinute) / MINUTE_MS) : perMinute;
  return tokens >= 1 ? { bucket: { tokens: tokens - 1, at: now } } : { waitMs: ((1 - tokens) * MINUTE_MS) / perMinute };
}
