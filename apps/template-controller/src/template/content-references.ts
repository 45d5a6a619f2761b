import type { ContainerSpec, EnvSource, KeyRef, TemplateSpec } from '@kimo/crd';
import { digestOf, type RevisionSpec } from '@kimo/domain';

export const SOURCE_KINDS = ['ConfigMap', 'Secret'] as const;
export type SourceKind = (typeof SOURCE_KINDS)[number];

const FIELD_OF_KIND = { ConfigMap: 'configMapKeyRef', Secret: 'secretKeyRef' } as const;

/** A key of a ConfigMap or Secret that a container gets as a variable or a file. */
export interface ContentReference extends KeyRef {
  readonly kind: SourceKind;
  /** Where the template's spec names the key. */
  readonly path: readonly (string | number)[];
}

type KeyRefs = Pick<EnvSource, 'configMapKeyRef' | 'secretKeyRef'>;

function referencesIn(holder: KeyRefs | undefined, path: ContentReference['path']): ContentReference[] {
  return SOURCE_KINDS.flatMap((kind) => {
    const field = FIELD_OF_KIND[kind];
    const keyRef = holder?.[field];
    return keyRef ? [{ ...keyRef, kind, path: [...path, field] }] : [];
  });
}

function referencesOfContainer(
  { env = [], files = [] }: Pick<ContainerSpec, 'env' | 'files'>,
  root: ContentReference['path'],
): ContentReference[] {
  return [
    ...env.flatMap(({ valueFrom }, index) => referencesIn(valueFrom, [...root, 'env', index, 'valueFrom'])),
    ...files.flatMap((file, index) => referencesIn(file, [...root, 'files', index])),
  ];
}

/** Pull secrets are left out: they are rotated while an event runs, and a copy would keep an expired password. */
export function contentReferencesOf({ container, companions = [] }: TemplateSpec): ContentReference[] {
  return [
    ...referencesOfContainer(container, ['container']),
    ...companions.flatMap((companion, index) => referencesOfContainer(companion, ['companions', index])),
  ];
}

/** The solver is no part of a revision, so what it names is not copied. */
export function solverReferencesOf({ check = {} }: TemplateSpec): ContentReference[] {
  return referencesOfContainer(check, ['check']);
}

/** Whether a change to this ConfigMap or Secret can change the template's revision or its solver. */
export function referencesObject(spec: TemplateSpec, kind: SourceKind, name: string): boolean {
  if (kind === 'Secret' && spec.flagSecretRef?.name === name) return true;
  return [...contentReferencesOf(spec), ...solverReferencesOf(spec)].some(
    (reference) => reference.kind === kind && reference.name === name,
  );
}

/** Each source has a copy of its own, because two sources together may pass the size limit of one object. */
export function copyName(revision: string, source: string): string {
  return `${revision}-${digestOf(8, source)}`;
}

/** Points every reference at the revision's copy of its ConfigMap or Secret. */
export function withCopies(revisionSpec: RevisionSpec, revision: string): RevisionSpec {
  const toCopy = (keyRef: KeyRef | undefined): KeyRef | undefined =>
    keyRef && { ...keyRef, name: copyName(revision, keyRef.name) };
  const redirect = <T extends KeyRefs>(holder: T): T => ({
    ...holder,
    configMapKeyRef: toCopy(holder.configMapKeyRef),
    secretKeyRef: toCopy(holder.secretKeyRef),
  });
  const containers = revisionSpec.containers.map((container) => ({
    ...container,
    env: container.env?.map((variable) => ({
      ...variable,
      valueFrom: variable.valueFrom && redirect(variable.valueFrom),
    })),
    files: container.files?.map(redirect),
  }));
  return { ...revisionSpec, containers };
}
