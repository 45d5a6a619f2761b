import type { ChallengeInstance, CheckSpec, NewObject } from '@kimo/crd';
import { resourcesWithDefaults } from '@kimo/domain';
import type { ConfigMap, Pod } from '@kimo/kube';
import { buildSolverMetadata, solverName } from './solver-metadata';

type PodSpec = NonNullable<Pod['spec']>;
type Mounts = Pick<PodSpec, 'volumes'> & Pick<PodSpec['containers'][number], 'volumeMounts'>;

const keyOfFile = (index: number): string => `file-${index}`;

/** Holds the files whose content is in the template. Undefined if there are none. */
export function buildSolverConfigMap(
  instance: ChallengeInstance,
  { files = [] }: CheckSpec,
): NewObject<ConfigMap> | undefined {
  const entries = files.flatMap(({ content }, at) =>
    content === undefined ? [] : [[keyOfFile(at), content] as const],
  );
  return entries.length > 0
    ? { metadata: buildSolverMetadata(instance), immutable: true, data: Object.fromEntries(entries) }
    : undefined;
}

/** A writable /tmp, and each file mounted alone, so that its folder keeps what the image put there. */
export function buildSolverMounts(instance: ChallengeInstance, { files = [], resources }: CheckSpec): Mounts {
  const sources = files.map(({ configMapKeyRef, secretKeyRef, mode = 0o444 }, at) => {
    const inline = { name: solverName(instance), key: keyOfFile(at), optional: false };
    const { name, key, optional } = configMapKeyRef ?? secretKeyRef ?? inline;
    const projection = { name, optional, items: [{ key, path: keyOfFile(at), mode }] };
    return secretKeyRef ? { secret: projection } : { configMap: projection };
  });
  const sizeLimit = resourcesWithDefaults(resources).limits['ephemeral-storage'];
  return {
    volumes: [
      { name: 'tmp', emptyDir: { sizeLimit } },
      ...(sources.length > 0 ? [{ name: 'files', projected: { sources } }] : []),
    ],
    volumeMounts: [
      { name: 'tmp', mountPath: '/tmp' },
      ...files.map(({ path }, at) => ({ name: 'files', mountPath: path, subPath: keyOfFile(at), readOnly: true })),
    ],
  };
}
