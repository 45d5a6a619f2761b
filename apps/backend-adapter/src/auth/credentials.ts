import { createHash, timingSafeEqual } from 'node:crypto';

const sha256 = (text: string): Buffer => createHash('sha256').update(text).digest();

/** In constant time. Hashing first hides the length too. */
export function isSameSecret(given: string | undefined, expected: string | undefined): boolean {
  return given !== undefined && expected !== undefined && timingSafeEqual(sha256(given), sha256(expected));
}

/** The token of an Authorization header that has one of these schemes, given in lower case. */
export function tokenIn(header: string | undefined, schemes: readonly string[] = ['bearer']): string | undefined {
  const [, scheme = '', token] = /^(\w+) +([!-~]+) *$/.exec(header ?? '') ?? [];
  return schemes.includes(scheme.toLowerCase()) ? token : undefined;
}
