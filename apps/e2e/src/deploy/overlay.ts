import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { packageRoot } from '@kimo/cluster';

/** Writes an operator's own overlay into `dir`. `base` and `components` are named as under k8s/. */
export function writeOverlay(dir: string, base: string, components: readonly string[] = [], more: object = {}): string {
  const from = (path: string): string => relative(dir, join(packageRoot(), 'k8s', path));
  const kustomization = {
    resources: [from(base)],
    components: components.map((name) => from(`components/${name}`)),
    ...more,
  };
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'kustomization.yaml'), JSON.stringify(kustomization));
  return dir;
}
