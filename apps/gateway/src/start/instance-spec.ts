import { Forbidden, notAfterFor } from '@kimo/backend';
import { Refusal } from '@kimo/contracts';
import type { ChallengeTemplate, InstanceSpec } from '@kimo/crd';
import { instanceModeOf, isAlwaysOn } from '@kimo/domain';
import type { StartRequest } from './start-request';

export function buildInstanceSpec(request: StartRequest, template: ChallengeTemplate, now: number): InstanceSpec {
  const { caller, team = caller.team, preview, forAllTeams, ttl = caller.ttl } = request;
  const templateRef = template.metadata.name;
  const mode = instanceModeOf(template.spec);
  // A shared instance has no owner, and one player's ttl or deadline must not apply to everybody.
  if (mode === 'shared' && !preview)
    return forAllTeams && !isAlwaysOn(template.spec) ? { templateRef, ttlOverride: ttl } : { templateRef };
  // The caller's player is empty when a platform's protocol names only a team.
  const player = request.player ?? ((team === caller.team && caller.player) || undefined);
  if (mode === 'perPlayer' && player === undefined)
    throw new Refusal(
      'invalid_request',
      'In the body, player is required, because each player gets a copy of this challenge.',
    );
  if (caller.notAfter !== undefined && caller.notAfter <= now)
    throw new Forbidden('The time until which the scoring platform lets you run instances has passed.');
  const notAfter = notAfterFor(caller, request.notAfter);
  // An admin may start an instance for others, whose names KIMO does not know.
  const teamName = team === caller.team ? caller.teamName : undefined;
  const playerName = team === caller.team && player === caller.player ? caller.playerName : undefined;
  const owner = { team, teamName, player, playerName };
  return { templateRef, ...owner, preview: preview || undefined, forAllTeams, ttlOverride: ttl, notAfter };
}
