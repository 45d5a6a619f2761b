import { Injectable } from '@nestjs/common';
import type { TemplateSpec } from '@kimo/crd';
import { digestOf, originalUidOf, ownerReference, type TemplateProblem, type TemplateRevision } from '@kimo/domain';
import { isKubeError, KubeError, REVISIONS } from '@kimo/kube';
import {
  type ContentReference,
  contentReferencesOf,
  copyName,
  solverReferencesOf,
  type SourceKind,
} from './content-references';
import { type Source, ConfigMapSecretCaches } from './configmap-secret-caches';

/** A reference with the fingerprint of its value. The fingerprint is absent when the object or the key is missing. */
interface CheckedReference extends ContentReference {
  readonly fingerprint?: string;
}

export interface ContentCheck {
  readonly references: readonly CheckedReference[];
  /** Changes when any of the values does. Absent when the template names none. */
  readonly digest?: string;
  readonly problems: TemplateProblem[];
}

/** A Secret's UID is the salt, so that neither a revision's name nor the digest can confirm a guessed value. */
function fingerprintsOf(kind: SourceKind, source: Source | undefined): ReadonlyMap<string, string> {
  const salt = kind === 'Secret' && source ? originalUidOf(source) : undefined;
  const values = (['data', 'binaryData'] as const).flatMap((field) =>
    Object.entries(source?.[field] ?? {}).map(([key, value]) => [key, digestOf(32, salt, field, value)] as const),
  );
  return new Map(values);
}

/** Checks and copies the ConfigMap and Secret values that a template's containers get. No value is kept in memory. */
@Injectable()
export class ConfigCopiesService {
  /** The informer replaces an object on each change, so each version is read once. */
  private readonly fingerprintsBySource = new WeakMap<Source, ReadonlyMap<string, string>>();

  constructor(private readonly sources: ConfigMapSecretCaches) {}

  async checkContent(spec: TemplateSpec): Promise<ContentCheck> {
    const references: CheckedReference[] = [];
    for (const reference of contentReferencesOf(spec))
      references.push({ ...reference, fingerprint: await this.readFingerprint(reference) });
    const fingerprints = references.map(({ fingerprint }) => fingerprint);
    return {
      references,
      digest: references.length > 0 ? digestOf(32, fingerprints) : undefined,
      problems: references.filter((each) => !each.fingerprint && !each.optional).map((each) => this.problemOf(each)),
    };
  }

  /** Changes when the solver or a value that it names does. `every` and `gate` cannot change a check's result. */
  async digestSolver(spec: TemplateSpec): Promise<string> {
    const { every, gate, ...solver } = spec.check ?? {};
    const fingerprints = await Promise.all(solverReferencesOf(spec).map((each) => this.readFingerprint(each)));
    return digestOf(16, solver, fingerprints);
  }

  /** Creates each of the revision's copies that does not exist. A copy holds only the keys that the template names. */
  async ensureCopies(revision: TemplateRevision, { references }: ContentCheck): Promise<void> {
    for (const { kind, name, fingerprint } of references) {
      const copies = this.sources.ofKind(kind);
      const metadata = {
        name: copyName(revision.metadata.name, name),
        labels: revision.metadata.labels,
        // Blocking the owner's deletion would take the right to update the revision's finalizers.
        ownerReferences: [{ ...ownerReference(REVISIONS, revision), blockOwnerDeletion: false }],
      };
      if (!fingerprint || copies.get(metadata.name)) continue;
      const ofSource = references.filter((other) => other.kind === kind && other.name === name);
      const values = await this.readValues(kind, name, ofSource);
      await copies.create({ metadata, immutable: true, ...values }).catch((error: unknown) => {
        if (!isKubeError(error, 409)) throw error;
      });
    }
  }

  private async readFingerprint({ kind, name, key }: ContentReference): Promise<string | undefined> {
    const sources = this.sources.ofKind(kind);
    const cached = sources.get(name);
    if (!cached) return undefined;
    const fingerprints = this.fingerprintsBySource.get(cached) ?? fingerprintsOf(kind, await sources.api.get(name));
    this.fingerprintsBySource.set(cached, fingerprints);
    return fingerprints.get(key);
  }

  /** Rejects with a conflict if a value is no longer the one that the revision was named for. */
  private async readValues(
    kind: SourceKind,
    name: string,
    references: readonly CheckedReference[],
  ): Promise<Pick<Source, 'data' | 'binaryData'>> {
    const source = await this.sources.ofKind(kind).api.get(name);
    const fingerprints = fingerprintsOf(kind, source);
    if (references.some(({ key, fingerprint }) => fingerprints.get(key) !== fingerprint))
      throw new KubeError(409, 'Conflict', `the ${kind} ${name} has changed since it was checked`);
    const keys = new Set(references.map(({ key }) => key));
    const pick = (values: Source['data']): Source['data'] =>
      values && Object.fromEntries(Object.entries(values).filter(([key]) => keys.has(key)));
    return { data: pick(source?.data), binaryData: pick(source?.binaryData) };
  }

  private problemOf({ kind, name, key, path }: ContentReference): TemplateProblem {
    const message = this.sources.ofKind(kind).get(name)
      ? `names the key ${key}, which the ${kind} ${name} does not have: add it`
      : `names the ${kind} ${name}, which does not exist: create it`;
    return { reason: `${kind}Missing`, path: [...path], message };
  }
}
