import { Refusal } from '@kimo/contracts';
import type { ChallengeTemplate, InstanceSpec } from '@kimo/crd';
import { instanceModeOf } from '@kimo/domain';
import type { StartRequest } from './start-request';

export function buildInstanceSpec(request: StartRequest, template: ChallengeTemplate): InstanceSpec {
  const { caller, team = caller.team, preview, ttl, notAfter } = request;
  const templateRef = template.metadata.name;
  const mode = instanceModeOf(template.spec);
  // A shared instance has no owner, and one caller's ttl or deadline must not apply to everybody.
  if (mode === 'shared' && !preview) return { templateRef };
  // The caller's player is empty when a platform's protocol names only a team.
  const player = request.player ?? ((team === caller.team && caller.player) || undefined);
  if (mode === 'perPlayer' && player === undefined)
    throw new Refusal(
      'invalid_request',
      'In the body, player is required, because each player gets a copy of this challenge.',
    );
  // An admin may start an instance for others, whose names KIMO does not know.
  const teamName = team === caller.team ? caller.teamName : undefined;
  const playerName = team === caller.team && player === caller.player ? caller.playerName : undefined;
  return { templateRef, team, teamName, player, playerName, preview: preview || undefined, ttlOverride: ttl, notAfter };
}
