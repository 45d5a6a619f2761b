import type { Principal } from '@kimo/backend';
import type { SignIn } from '@kimo/bus';

/**
 * The principal that may stand in for an answer of the platform now. Every one of the sign-ins must be an acceptance
 * from within the grace period, of a credential that has not expired.
 */
export function principalInGracePeriod(
  signIns: readonly (SignIn | undefined)[],
  graceMs: number,
  now: number,
): Principal | undefined {
  const ends = signIns.map((signIn) =>
    signIn?.principal ? Math.min(signIn.answeredAt + graceMs, signIn.principal.validUntil ?? Infinity) : -Infinity,
  );
  const validUntil = Math.min(...ends);
  const principal = signIns[0]?.principal;
  return principal && now < validUntil ? { ...principal, validUntil } : undefined;
}
