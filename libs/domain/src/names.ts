import { createHash, randomBytes } from 'node:crypto';
import type { KubeObject, OwnerReference } from '@kimo/crd';

export const LABELS = {
  instance: 'kimo.io/instance',
  challenge: 'kimo.io/challenge',
  container: 'kimo.io/container',
  /** Tells an instance's children from those of an earlier instance with the same name. */
  instanceUid: 'kimo.io/instance-uid',
  /** The resetCount that a child was made for. */
  reset: 'kimo.io/reset',
  /** A digest of the team's id, because an id can be any text and a label value cannot. */
  team: 'kimo.io/team',
  spare: 'kimo.io/spare',
  /** The template whose images a pod pulls. */
  prePull: 'kimo.io/pre-pull',
  /** The template that a check's instance, or a solver's pod, belongs to. */
  check: 'kimo.io/check',
  ledger: 'kimo.io/ledger',
  /** Marks the Lease that the router renews while an instance has connections. */
  activity: 'kimo.io/activity',
  managedBy: 'app.kubernetes.io/managed-by',
} as const;

export const ANNOTATIONS = {
  /** When KIMO made the instance, to the millisecond: creationTimestamp is too coarse to order a queue. */
  requestedAt: 'kimo.io/requested-at',
  /** The id of the request in which the gateway made or claimed the instance. */
  requestId: 'kimo.io/request-id',
  templateUid: 'kimo.io/template-uid',
  /** What a start's admission depends on besides the quota, as JSON: its proof of work and its deadline. */
  admissionTerms: 'kimo.io/admission-terms',
  /** Why an instance was not admitted. A refused instance gets no workload and no events. */
  refused: 'kimo.io/refused',
  /** Written only to change the instance's resourceVersion. See AdmissionService.confirmLateAdmission. */
  admittedLate: 'kimo.io/admitted-late',
} as const;

/** Holds an instance until its workload is gone and the event log has its last event. */
export const FINALIZER = 'kimo.io/finalizer';

/** A hex digest of the parts. JSON keeps them apart, and keeps lone surrogates distinct where UTF-8 would not. */
export function digestOf(length: number, ...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, length);
}

export function teamDigest(team: string): string {
  return digestOf(40, 'team', team);
}

/** Turns a name into the first part of a DNS label that is valid for every kind, Services included. */
function toDnsLabelPart(name: string, maxLength: number): string {
  const label = name.replaceAll('.', '-');
  return (/^[a-z]/.test(label) ? label : `x${label}`).slice(0, maxLength).replace(/-+$/, '');
}

export function newInstanceName(template: string, random: Uint8Array = randomBytes(12)): string {
  const alphabet = 'abcdefghijkmnpqrstuvwxyz23456789';
  return `${toDnsLabelPart(template, 24)}-${Array.from(random, (byte) => alphabet[byte % alphabet.length]).join('')}`;
}

/** The name is predictable, so that a second attempt to create the child fails with "already exists". */
export function childName({ metadata }: KubeObject, role: string): string {
  return `${toDnsLabelPart(metadata.name, 37)}-${toDnsLabelPart(role, 14)}-${digestOf(8, metadata.uid, role)}`;
}

/** The first label of a public host name. Players cannot guess it, because they never see an instance's UID. */
export function hostLabel({ metadata }: KubeObject, template: string, portName: string): string {
  return `${toDnsLabelPart(template, 24)}-${digestOf(20, metadata.uid, 'host', portName)}`;
}

export function activityLeaseName(instanceUid: string): string {
  return `activity-${instanceUid}`;
}

export function ownerReference(
  { apiVersion, kind }: { apiVersion: string; kind: string },
  { metadata }: KubeObject,
): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true, blockOwnerDeletion: true };
}
