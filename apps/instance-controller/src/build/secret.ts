import type { NewObject } from '@kimo/crd';
import {
  FLAG_PLACEHOLDER,
  flagDigest,
  INSTANCE_FLAG_KEY,
  instanceSecretName,
  isCheckInstance,
  receivesFlag,
  type RevisionSpec,
} from '@kimo/domain';
import type { Secret } from '@kimo/kube';
import { CHILD_ANNOTATIONS, buildChildMetadata, type WorkloadInputs } from './workload-inputs';

export function secretKeyOfFile(container: string, index: number): string {
  return `file.${container}.${index}`;
}

export function needsFlag({ instance, revisionSpec }: WorkloadInputs): boolean {
  return instance.spec.flagSecretRef !== undefined || revisionSpec.containers.some(receivesFlag);
}

/** Whether the flag belongs to this instance's owner alone. No player can submit a check's flag. */
export function hasOwnFlag({ instance, revisionSpec }: WorkloadInputs): boolean {
  if (isCheckInstance(instance)) return false;
  return instance.spec.flagSecretRef !== undefined || revisionSpec.flagMode === 'perInstance';
}

function inlineFiles({ containers }: RevisionSpec): [string, string][] {
  return containers.flatMap(({ name, files = [] }) =>
    files.flatMap(({ content }, at): [string, string][] =>
      content === undefined ? [] : [[secretKeyOfFile(name, at), content]],
    ),
  );
}

export function needsSecret(inputs: WorkloadInputs): boolean {
  return needsFlag(inputs) || inlineFiles(inputs.revisionSpec).length > 0;
}

/**
 * Each instance has its own copy of the flag, so that a live instance keeps its flag when the template's flag changes.
 */
export function buildSecret(inputs: WorkloadInputs, flag: string | undefined): NewObject<Secret> {
  const { instance, revisionSpec, revision } = inputs;
  const files = inlineFiles(revisionSpec).map(
    ([key, content]) => [key, content.split(FLAG_PLACEHOLDER).join(flag)] as const,
  );
  const digestAnnotation = hasOwnFlag(inputs) ? CHILD_ANNOTATIONS.flagDigest : CHILD_ANNOTATIONS.staticFlagDigest;
  const annotations = {
    [CHILD_ANNOTATIONS.inputs]: revision,
    ...(flag && !isCheckInstance(instance) && { [digestAnnotation]: flagDigest(flag) }),
  };
  return {
    metadata: { ...buildChildMetadata(instance, 'secret'), name: instanceSecretName(instance), annotations },
    // The kubelet does not watch an immutable Secret, which saves a watch for each pod.
    immutable: true,
    stringData: { ...Object.fromEntries(files), ...(flag && { [INSTANCE_FLAG_KEY]: flag }) },
  };
}
