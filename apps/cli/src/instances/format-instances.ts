import type { InstanceView } from '@kimo/contracts';
import { formatDuration } from '@kimo/primitives';
import { formatNameAndId, formatTable } from '../command-line/output';

function timeLeft({ expiresAt }: InstanceView, now: number): string {
  return expiresAt ? formatDuration(Math.max(0, Math.round((Date.parse(expiresAt) - now) / 1_000) * 1_000)) : '-';
}

export function formatInstanceState({ phase, reason, queuePosition, asleep, outdated }: InstanceView): string {
  const details = [
    queuePosition ? `number ${queuePosition} in the queue` : reason,
    asleep && 'asleep',
    outdated && 'outdated',
  ].filter(Boolean);
  return details.length > 0 ? `${phase} (${details.join(', ')})` : phase;
}

export function formatInstanceTable(instances: readonly InstanceView[], now: number): string {
  const rows = instances.map((instance) => {
    const { name, template, team, teamName, endpoints } = instance;
    return [
      name,
      template,
      team === null ? '-' : formatNameAndId(teamName, team),
      formatInstanceState(instance),
      timeLeft(instance, now),
      endpoints.map(({ connect }) => connect).join(', ') || '-',
    ];
  });
  return formatTable([['NAME', 'TEMPLATE', 'TEAM', 'PHASE', 'LEFT', 'CONNECT'], ...rows]);
}
