import type { JWTPayload } from 'jose';
import { type Principal, SOLO_PREFIX, Unauthenticated } from '@kimo/backend';
import { ownerId } from '@kimo/schema';
import { asString } from '../../json-object';

function requireIdClaim(name: string, value: unknown): string {
  if (typeof value !== 'string' || !ownerId.accepts(value))
    throw new Unauthenticated(`The token's "${name}" claim must be ${ownerId.expected}.`);
  if (value.startsWith(SOLO_PREFIX))
    throw new Unauthenticated(`The token's "${name}" claim must not start with "${SOLO_PREFIX}".`);
  return value;
}

export function principalFromClaims({ sub, team, admin, name, team_name, exp }: JWTPayload): Principal {
  const player = requireIdClaim('sub', sub);
  const hasNoTeam = team === undefined || team === null;
  return {
    player,
    team: hasNoTeam ? `${SOLO_PREFIX}${player}` : requireIdClaim('team', team),
    admin: admin === true,
    playerName: asString(name),
    teamName: asString(team_name) ?? (hasNoTeam ? asString(name) : undefined),
    validUntil: exp && exp * 1_000,
  };
}
