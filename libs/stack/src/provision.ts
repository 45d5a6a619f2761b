import { waitFor } from '@kimo/cluster';
import type { KubeClient } from '@kimo/kube';
import { serviceKubeconfig } from './credentials';
import { namespacesAndRoles, namespacesOf } from './namespaces-and-roles';
import { applyManifests } from './manifests';
import { type Service, ALL_SERVICES, type Settings } from './services';

/** Prepares a cluster for services that run outside it, and returns the text of each service's kubeconfig. */
export async function provisionCluster(
  admin: KubeClient,
  cluster: object,
  settings: Settings,
): Promise<Record<Service, string>> {
  const { namespace, systemNamespace } = namespacesOf(settings);
  await applyManifests(admin, namespacesAndRoles(settings));
  await waitFor('the namespace to take pods', () =>
    admin.text({ method: 'GET', path: `/api/v1/namespaces/${namespace}/serviceaccounts/default` }),
  );
  const entries = ALL_SERVICES.map(async (service) => [
    service,
    await serviceKubeconfig(admin, cluster, { systemNamespace, service }),
  ]);
  return Object.fromEntries(await Promise.all(entries)) as Record<Service, string>;
}
