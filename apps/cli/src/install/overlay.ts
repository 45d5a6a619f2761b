import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { packageRoot } from '@kimo/cluster';
import { type Service, ALL_SERVICES, SERVICES } from '@kimo/stack';
import { CliError } from '../command-line/cli-error';
import { CHALLENGE_NAMESPACE, POD_SECURITY_LABEL, SYSTEM_NAMESPACE } from './cluster-facts';
import type { InstallPlan } from './install-plan';

// The overlay holds a copy of KIMO's manifests, so that it can be kept in git and applied without the package.
const MANIFESTS_DIR = 'kimo-manifests';

interface Patch {
  readonly target: { readonly kind: string; readonly name?: string };
  readonly patch: string;
}

/** A JSON patch that sets each of these paths whose value is defined. */
function setFields(target: Patch['target'], values: Readonly<Record<string, unknown>>): Patch[] {
  const operations = Object.entries(values).flatMap(([path, value]) =>
    value === undefined ? [] : { op: 'add', path, value },
  );
  return operations.length > 0 ? [{ target, patch: stringify(operations) }] : [];
}

export const usesRouter = ({ settings }: InstallPlan): boolean => settings.KIMO_EXPOSURE === 'router';

export const servicesOf = (plan: InstallPlan): readonly Service[] => (usesRouter(plan) ? ALL_SERVICES : SERVICES);

function patchesOf({ image, settings, podSecurity, pullSecret, ingress, nats }: InstallPlan): Patch[] {
  const imagePullSecrets = pullSecret && [{ name: pullSecret }];
  const settingsDigest = createHash('sha256')
    .update(JSON.stringify(Object.entries(settings).sort()))
    .digest('hex');
  return [
    ...setFields(
      { kind: 'Deployment' },
      {
        '/spec/template/spec/containers/0/image': image,
        '/spec/template/spec/imagePullSecrets': imagePullSecrets,
        // Services read their settings when they start, so changed settings must replace the pods.
        '/spec/template/metadata/annotations': { 'kimo.io/settings-digest': settingsDigest.slice(0, 16) },
      },
    ),
    ...setFields(
      { kind: 'StatefulSet', name: 'nats' },
      {
        '/spec/template/spec/containers/0/image': nats?.image,
        '/spec/template/spec/imagePullSecrets': nats && imagePullSecrets,
        '/spec/volumeClaimTemplates': nats?.volumeClaims,
        '/spec/volumeClaimTemplates/0/spec/storageClassName': nats?.storageClass,
      },
    ),
    ...setFields(
      { kind: 'Ingress', name: 'gateway' },
      {
        '/spec/rules/0/host': ingress?.host,
        '/spec/tls/0/hosts': ingress && [ingress.host],
        '/spec/ingressClassName': ingress?.className,
      },
    ),
    ...setFields(
      { kind: 'Namespace', name: CHALLENGE_NAMESPACE },
      { [`/metadata/labels/${POD_SECURITY_LABEL.replace('/', '~1')}`]: podSecurity },
    ),
  ];
}

export function kustomizationOf(plan: InstallPlan): object {
  const { base, settings, ingress, nats, replicas } = plan;
  const components = [
    usesRouter(plan) && 'router',
    'single-image',
    ingress && 'gateway-ingress',
    !nats && 'external-nats',
    ...plan.extraComponents,
  ];
  return {
    apiVersion: 'kustomize.config.k8s.io/v1beta1',
    kind: 'Kustomization',
    resources: [`${MANIFESTS_DIR}/k8s/${base}`],
    components: components.flatMap((name) => (name ? `${MANIFESTS_DIR}/k8s/components/${name}` : [])),
    configMapGenerator: [
      {
        name: 'kimo-settings',
        namespace: SYSTEM_NAMESPACE,
        behavior: 'merge',
        literals: Object.entries(settings).map(([name, value]) => `${name}=${value}`),
      },
    ],
    replicas: servicesOf(plan).flatMap((name) => (name in replicas ? { name, count: replicas[name] } : [])),
    patches: patchesOf(plan),
  };
}

/** Writes into an empty folder, or over an overlay that this function wrote earlier. */
export function writeOverlay(dir: string, plan: InstallPlan): void {
  if (statSync(dir, { throwIfNoEntry: false })?.isFile())
    throw new CliError('usage', `${dir} is a file: name a folder`);
  mkdirSync(dir, { recursive: true });
  const manifests = join(dir, MANIFESTS_DIR);
  if (readdirSync(dir).length > 0 && !existsSync(manifests))
    throw new CliError('usage', `${dir} holds files that kimo install did not write: name an empty folder`);
  rmSync(manifests, { recursive: true, force: true });
  for (const path of ['crds', 'k8s/base', 'k8s/parts', 'k8s/components', 'k8s/overlays/production'])
    cpSync(join(packageRoot(), path), join(manifests, path), { recursive: true });
  const heading = '# kimo install -o replaces this file. Put your own changes in an overlay on top of this folder.\n';
  writeFileSync(
    join(dir, 'kustomization.yaml'),
    heading + stringify(kustomizationOf(plan), { aliasDuplicateObjects: false }),
  );
}
