export { ledgerName } from '@kimo/domain';
export * from './admission.config';
export * from './admission.module';
export * from './admission.service';
export * from './admission-terms';
export {
  type AdmissionRequest,
  type AdmissionDecision,
  type LedgerEntry,
  type ProofOfWork,
  readLedger,
} from './ledger';
