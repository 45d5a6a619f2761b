export * from './instances';
export { type Application, type Decision, ledgerName, type Proof, readLedger } from './ledger';
export * from './ledgers';
export { LONGEST_HOLD_MS } from './pace';
