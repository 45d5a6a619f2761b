import type { FlagRecipient, FlagReport } from '@kimo/contracts';
import { formatNameAndId, formatTable } from '../command-line/output';

const MAX_NAMED_INSTANCES = 5;

function toRow({ template, team, teamName, player, playerName, instance, issuedAt }: FlagRecipient): string[] {
  return [
    template,
    team === null ? 'all teams' : formatNameAndId(teamName, team),
    player === null ? '-' : formatNameAndId(playerName, player),
    instance ?? '-',
    issuedAt ?? '-',
  ];
}

export function formatFlagReport({ issuedTo, total, staticFlagOf, revokedAt }: FlagReport): string {
  return [
    issuedTo.length > 0
      ? formatTable([['TEMPLATE', 'TEAM', 'PLAYER', 'INSTANCE', 'ISSUED'], ...issuedTo.map(toRow)])
      : 'No team is on record as having been given this flag.',
    total > issuedTo.length && `and ${total - issuedTo.length} more`,
    staticFlagOf.length > 0 && `It is the static flag of ${staticFlagOf.join(', ')}.`,
    revokedAt && `It was revoked at ${revokedAt}, and is incorrect for every team.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** What an organiser has to do so that no player finds a revoked flag. */
export function adviseAfterRevocation({ staticFlagOf, liveInstances }: FlagReport): string[] {
  const more = liveInstances.length > MAX_NAMED_INSTANCES ? ' and others' : '';
  const instances = liveInstances.slice(0, MAX_NAMED_INSTANCES).join(', ') + more;
  return [
    ...staticFlagOf.map((template) => `New instances of ${template} still get this flag: change it in the Secret.`),
    ...(instances
      ? [`These instances still have this flag: ${instances}. Stop them, so that their teams can start new ones.`]
      : []),
  ];
}
