import { OPERATOR, type Principal, Unauthenticated } from '@kimo/backend';
import { ownerId } from '@kimo/schema';

// CTFd's own limit. Every event carries both names.
const MAX_NAME_LENGTH = 128;

/** A name is only shown, so an odd name is mended and never keeps its player out. */
function toDisplayName(name: string | undefined): string | undefined {
  // Control characters, unpaired surrogates, and the marks that would reverse the text around the name.
  const oneLine = name?.replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202A-\u202E\u2066-\u2069]+/gu, ' ').trim() ?? '';
  return [...oneLine].slice(0, MAX_NAME_LENGTH).join('').trimEnd() || undefined;
}

/** Checks the ids that a backend has returned, and bounds the names. */
export function toValidPrincipal(principal: Principal): Principal {
  const { player, team, admin, playerName, teamName, validUntil, templates, skipsProofOfWork, notAfter } = principal;
  for (const [name, id] of Object.entries({ player, team }))
    if (!ownerId.accepts(id)) throw new Unauthenticated(`The ${name} of this credential must be ${ownerId.expected}.`);
  if (team === OPERATOR.team) throw new Unauthenticated(`The team ${OPERATOR.team} is reserved.`);
  const names = { playerName: toDisplayName(playerName), teamName: toDisplayName(teamName) };
  // Any other field is dropped, so that a backend cannot pass a platform's secret on by accident.
  return { player, team, admin, ...names, validUntil, templates, skipsProofOfWork, notAfter };
}
