import { join } from 'node:path';
import { DEMO_IMAGE, packageRoot } from '@kimo/cluster';
import type { Kubectl } from './kubectl';
import { type Manifest, parseManifests } from './manifests';

const PUBLIC_DEMO_IMAGE = 'docker.io/library/busybox:1.37';

/** The examples that k8s/examples lists. Only the embedded node has the demo image; other nodes pull BusyBox. */
export async function exampleManifests(
  kubectl: Kubectl,
  { namespace, embedded }: { namespace: string; embedded: boolean },
): Promise<Manifest[]> {
  const yaml = await kubectl(['kustomize', join(packageRoot(), 'k8s/examples')]);
  return parseManifests(embedded ? yaml : yaml.replaceAll(DEMO_IMAGE, PUBLIC_DEMO_IMAGE)).map((manifest) => ({
    ...manifest,
    metadata: { ...manifest.metadata, namespace },
  }));
}
