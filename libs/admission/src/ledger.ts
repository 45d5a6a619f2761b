import type { ChallengeInstance, InstanceMode, InstanceSpec } from '@kimo/crd';
import { isSameOwner } from '@kimo/domain';
import type { Lease } from '@kimo/kube';
import { isQuotaFull } from './quota-check';

export const LEDGER_ANNOTATION = 'kimo.io/admitted';
/** Replicas' clocks differ a little, and a proof must stay spent until it has expired on all of them. */
export const PROOF_MARGIN_MS = 30_000;

export interface LedgerEntry {
  readonly name: string;
  readonly uid: string;
  readonly template: string;
  readonly player?: string;
}

/** A proof of work that is good for one admission. */
export interface ProofOfWork {
  readonly id: string;
  readonly expiresAt: number;
}

/** One team's admitted instances, stored as JSON in an annotation of a Lease. */
export interface Ledger {
  readonly entries: readonly LedgerEntry[];
  /** Proofs of work that were used and have not expired. Admission and spending are thus one write. */
  readonly spent: readonly ProofOfWork[];
}

export type AdmissionDecision =
  | { readonly is: 'admitted' }
  | { readonly is: 'duplicate'; readonly of: LedgerEntry }
  | { readonly is: 'overQuota'; readonly entries: readonly LedgerEntry[] }
  | { readonly is: 'proofSpent' }
  | { readonly is: 'tooLate' };

export interface AdmissionRequest {
  readonly spec: InstanceSpec;
  readonly mode: InstanceMode;
  readonly proof?: ProofOfWork;
  /** When the caller stops waiting, and takes the start to have failed. */
  readonly admitBy?: number;
}

export function ledgerEntryOf({ metadata: { name, uid }, spec }: ChallengeInstance): LedgerEntry {
  return { name, uid, template: spec.templateRef, player: spec.player };
}

/** A missing or damaged ledger reads as empty. The next admission rebuilds the ledger from the live instances. */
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

/** The ledger must list only live instances, and must not yet list the instance that asks for admission. */
export function decideAdmission(
  { entries, spent }: Ledger,
  { spec, mode, proof, admitBy = Infinity }: AdmissionRequest,
  quota: number,
  now: number,
): AdmissionDecision {
  const existing = entries.find(
    ({ template, player }) => template === spec.templateRef && isSameOwner(mode, player, spec.player),
  );
  if (existing) return { is: 'duplicate', of: existing };
  if (isQuotaFull(entries.length, quota)) return { is: 'overQuota', entries };
  // The ledger forgets a proof that has expired, so it could no longer tell whether the proof was spent.
  if (now >= Math.min(admitBy, (proof?.expiresAt ?? Infinity) + PROOF_MARGIN_MS)) return { is: 'tooLate' };
  return spent.some(({ id }) => id === proof?.id) ? { is: 'proofSpent' } : { is: 'admitted' };
}
