import { type Container, INSTANCE_FLAG_KEY, type KeyRef, type MountedFile, resourcesOf } from '@kimo/api';
import type { PodContainer, PodSpec } from './pod-types';
import { fileKey } from './secret';

type Volume = NonNullable<PodSpec['volumes']>[number];
type Source = NonNullable<NonNullable<Volume['projected']>['sources']>[number];

const FILES = 'files';

function sourceOf(file: MountedFile, own: KeyRef, path: string): Source {
  const { name, key, optional } = file.configMapKeyRef ?? file.secretKeyRef ?? own;
  const projection = { name, optional, items: [{ key, path, mode: file.mode ?? 0o444 }] };
  return file.configMapKeyRef ? { configMap: projection } : { secret: projection };
}

/** Each file is mounted alone, so that its folder keeps what the image put there. */
export function mountsOf(
  container: Container,
  secret: string,
): Pick<PodSpec, 'volumes'> & Pick<PodContainer, 'volumeMounts'> {
  const { name, flag, files = [], writablePaths = [] } = container;
  const scratch = [...new Set(['/tmp', ...writablePaths.map((path) => path.replace(/\/$/, ''))])];
  const sizeLimit = resourcesOf(container.resources).limits['ephemeral-storage'];
  const mounted = files.map((file, at) => ({ file, key: fileKey(name, at) }));
  if (flag?.file)
    mounted.push({
      file: { path: flag.file, mode: flag.readableBy === 'root' ? 0o400 : 0o444 },
      key: INSTANCE_FLAG_KEY,
    });
  const sources = mounted.map(({ file, key }) => sourceOf(file, { name: secret, key }, key));
  return {
    volumes: [
      ...scratch.map((_, at) => ({ name: `scratch-${at}`, emptyDir: { sizeLimit } })),
      ...(sources.length > 0 ? [{ name: FILES, projected: { sources } }] : []),
    ],
    volumeMounts: [
      ...scratch.map((mountPath, at) => ({ name: `scratch-${at}`, mountPath })),
      ...mounted.map(({ file, key }) => ({ name: FILES, mountPath: file.path, subPath: key, readOnly: true })),
    ],
  };
}
