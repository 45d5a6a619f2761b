import { type Manifest, readManifests } from './manifests';
import { podSecurityFor } from './pod-security';
import { ALL_SERVICES, type Settings } from './services';

export interface Namespaces {
  readonly namespace: string;
  readonly systemNamespace: string;
}

/** Marks a namespace as one that a stack made, and so may remove. */
export const STACK_LABEL = 'kimo.io/stack';

export function namespacesOf(settings: Settings): Namespaces {
  return {
    namespace: settings.KIMO_NAMESPACE || 'kimo',
    systemNamespace: settings.KIMO_SYSTEM_NAMESPACE || 'kimo-system',
  };
}

/** The namespaces and RBAC objects of k8s/base, which the services need even when they run outside the cluster. */
export function namespacesAndRoles(settings: Settings): Manifest[] {
  const { namespace, systemNamespace } = namespacesOf(settings);
  const renamed = (name: unknown): string => (name === 'kimo' ? namespace : systemNamespace);
  const relaxed = { 'pod-security.kubernetes.io/enforce': podSecurityFor(settings.KIMO_ALLOWED_EXCEPTIONS) };
  const namespaces = readManifests('k8s/base/namespaces/namespaces.yaml').map(({ metadata, ...rest }) => {
    const labels = { ...metadata.labels, ...(metadata.name === 'kimo' && relaxed), [STACK_LABEL]: 'true' };
    return { ...rest, metadata: { name: renamed(metadata.name), labels } };
  });
  const roles = JSON.stringify(ALL_SERVICES.flatMap((service) => readManifests(`k8s/base/${service}/rbac.yaml`)));
  const moved = JSON.parse(roles, (key, value: unknown) =>
    key === 'namespace' ? renamed(value) : value,
  ) as Manifest[];
  return [...namespaces, ...moved];
}
