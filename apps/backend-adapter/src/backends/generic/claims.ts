import type { JWTPayload } from 'jose';
import { type Principal, SOLO_PREFIX, Unauthenticated } from '@kimo/backend';
import { anyText, listOf, ownerId } from '@kimo/schema';
import { asString } from '../../json-object';

function requireIdClaim(name: string, value: unknown): string {
  if (typeof value !== 'string' || !ownerId.accepts(value))
    throw new Unauthenticated(`The token's "${name}" claim must be ${ownerId.expected}.`);
  if (value.startsWith(SOLO_PREFIX))
    throw new Unauthenticated(`The token's "${name}" claim must not start with "${SOLO_PREFIX}".`);
  return value;
}

// A time in milliseconds, which is an easy mistake, is above this.
const MAX_UNIX_SECONDS = Date.parse('9999-01-01T00:00:00Z') / 1_000;

// The next two claims restrict a token, so a malformed one refuses the token and is never ignored.

function readTemplatesClaim(value: unknown): string[] | undefined {
  if (value === undefined || value === null) return undefined;
  if (listOf(anyText).accepts(value)) return value as string[];
  throw new Unauthenticated(`The token's "templates" claim must be a list of names.`);
}

function readNotAfterClaim(value: unknown): number | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'number' && value >= 0 && value <= MAX_UNIX_SECONDS) return Math.floor(value * 1_000);
  throw new Unauthenticated(`The token's "not_after" claim must be a time in Unix seconds.`);
}

export function principalFromClaims(claims: JWTPayload): Principal {
  const { sub, team, admin, name, team_name, exp } = claims;
  const player = requireIdClaim('sub', sub);
  const hasNoTeam = team === undefined || team === null;
  return {
    player,
    team: hasNoTeam ? `${SOLO_PREFIX}${player}` : requireIdClaim('team', team),
    admin: admin === true,
    playerName: asString(name),
    teamName: asString(team_name) ?? (hasNoTeam ? asString(name) : undefined),
    validUntil: exp && exp * 1_000,
    templates: readTemplatesClaim(claims.templates),
    skipsProofOfWork: claims.skip_pow === true || undefined,
    notAfter: readNotAfterClaim(claims.not_after),
  };
}
