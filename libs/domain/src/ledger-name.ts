import type { InstanceSpec } from '@kimo/crd';
import { digestOf, teamDigest } from './names';

/**
 * The name of the Lease that holds the admission ledger for an instance. Previews, and instances that all teams use, have ledgers of
 * their own, and so count toward no team's quota.
 */
export function ledgerName({ team, preview, forAllTeams, templateRef }: InstanceSpec): string {
  if (preview) return `preview-${digestOf(40, team ?? null, templateRef)}`;
  return team === undefined || forAllTeams ? `shared-${digestOf(40, templateRef)}` : `team-${teamDigest(team)}`;
}
