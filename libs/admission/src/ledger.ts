import { type ChallengeInstance, digest, type InstanceMode, type InstanceSpec, isSameOwner, teamKey } from '@kimo/api';
import type { Lease } from '@kimo/kube';

export const LEDGER_ANNOTATION = 'kimo.io/admitted';

export interface Entry {
  readonly name: string;
  readonly uid: string;
  readonly template: string;
  readonly player?: string;
}

/** A proof of work that is good for one admission. */
export interface Proof {
  readonly id: string;
  readonly expiresAt: number;
}

/** One owner's admitted instances. A version-checked write to it is what makes a quota exact across replicas. */
export interface Ledger {
  readonly entries: readonly Entry[];
  readonly spent: readonly Proof[];
}

export type Decision =
  | { readonly is: 'admitted' }
  | { readonly is: 'duplicate'; readonly of: Entry }
  | { readonly is: 'overQuota'; readonly entries: readonly Entry[] }
  | { readonly is: 'proofSpent' };

export interface Application {
  readonly spec: InstanceSpec;
  readonly mode: InstanceMode;
  readonly proof?: Proof;
}

/** Shared instances and previews have ledgers of their own, and so count toward no team's quota. */
export function ledgerName({ team, preview, templateRef }: InstanceSpec): string {
  if (preview) return `preview-${digest(40, team ?? null, templateRef)}`;
  return team === undefined ? `shared-${digest(40, templateRef)}` : `team-${teamKey(team)}`;
}

export function entryOf({ metadata: { name, uid }, spec }: ChallengeInstance): Entry {
  return { name, uid, template: spec.templateRef, player: spec.player };
}

/** One that was damaged by hand reads as empty, and is rebuilt from the instances themselves. */
export function readLedger(lease: Lease | undefined): Ledger {
  try {
    const { entries, spent } = JSON.parse(lease?.metadata.annotations?.[LEDGER_ANNOTATION] ?? '{}') as Partial<Ledger>;
    return {
      entries: entries?.filter((entry) => typeof entry.name === 'string') ?? [],
      spent: spent?.filter((proof) => proof.expiresAt > 0) ?? [],
    };
  } catch {
    return { entries: [], spent: [] };
  }
}

/** `ledger` holds only live instances, and not the applicant. */
export function decide({ entries, spent }: Ledger, { spec, mode, proof }: Application, quota: number): Decision {
  const twin = entries.find(
    ({ template, player }) => template === spec.templateRef && isSameOwner(mode, player, spec.player),
  );
  if (twin) return { is: 'duplicate', of: twin };
  if (entries.length >= quota) return { is: 'overQuota', entries };
  return spent.some(({ id }) => id === proof?.id) ? { is: 'proofSpent' } : { is: 'admitted' };
}
