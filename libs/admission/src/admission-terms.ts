import type { ChallengeInstance } from '@kimo/crd';
import { ANNOTATIONS } from '@kimo/domain';
import type { AdmissionRequest } from './ledger';

/**
 * What a start's admission depends on besides the ledger. The terms are stored on the instance, so that they hold when
 * the instance controller decides in place of a gateway that died or could not write the ledger.
 */
export type AdmissionTerms = Pick<AdmissionRequest, 'proof' | 'admitBy'>;

export function admissionTermsAnnotation(terms: AdmissionTerms): Record<string, string> {
  const json = JSON.stringify(terms);
  return json === '{}' ? {} : { [ANNOTATIONS.admissionTerms]: json };
}

/** A missing or damaged annotation reads as no terms, as for an instance that was made with kubectl. */
export function readAdmissionTerms({ metadata }: ChallengeInstance): AdmissionTerms {
  try {
    const { proof, admitBy } = JSON.parse(metadata.annotations?.[ANNOTATIONS.admissionTerms] ?? '{}') as AdmissionTerms;
    return { proof, admitBy };
  } catch {
    return {};
  }
}
