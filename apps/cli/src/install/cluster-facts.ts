import type { V1PersistentVolumeClaim, V1ServiceCIDR, V1StatefulSet } from '@kubernetes/client-node';
import type { KubeObject } from '@kimo/crd';
import {
  type AsJson,
  CONFIG_MAPS,
  DEPLOYMENTS,
  INGRESSES,
  isKubeError,
  type KubeClient,
  NAMESPACES,
  NODES,
  type ResourceType,
  SECRETS,
  type Stored,
} from '@kimo/kube';
import { namespacesOf } from '@kimo/stack';

export const { namespace: CHALLENGE_NAMESPACE, systemNamespace: SYSTEM_NAMESPACE } = namespacesOf({});
export const POD_SECURITY_LABEL = 'pod-security.kubernetes.io/enforce';

export interface StorageOrIngressClass {
  readonly name: string;
  readonly isDefault: boolean;
}

/** What an upgrade keeps of the install that is in the cluster. */
export interface ExistingInstall {
  readonly settings: Readonly<Record<string, string>>;
  /** By Deployment. */
  readonly replicas: Readonly<Record<string, number>>;
  readonly podSecurity?: string;
  readonly pullSecret?: string;
  readonly ingress?: { readonly host?: string; readonly className?: string };
  readonly isGatewayReady: boolean;
  readonly nats?: {
    readonly replicas: number;
    readonly image?: string;
    readonly volumeClaims?: readonly AsJson<V1PersistentVolumeClaim>[];
  };
}

export interface ClusterFacts {
  readonly version: string;
  readonly storageClasses: readonly StorageOrIngressClass[];
  readonly ingressClasses: readonly StorageOrIngressClass[];
  /** The addresses and CIDRs of the pods, the Services, the nodes and the API server, as far as the cluster tells. */
  readonly addresses: readonly string[];
  /** In KIMO's own namespace. */
  readonly secretNames: readonly string[];
  readonly existing?: ExistingInstall;
}

function clusterScoped<T extends KubeObject>(apiVersion: string, kind: string, plural: string): ResourceType<T> {
  return { apiVersion, kind, plural, clusterScoped: true };
}

const STORAGE_CLASSES = clusterScoped('storage.k8s.io/v1', 'StorageClass', 'storageclasses');
const INGRESS_CLASSES = clusterScoped('networking.k8s.io/v1', 'IngressClass', 'ingressclasses');
const SERVICE_CIDRS = clusterScoped<Stored<V1ServiceCIDR>>('networking.k8s.io/v1', 'ServiceCIDR', 'servicecidrs');
export const STATEFUL_SETS: ResourceType<Stored<V1StatefulSet>> = {
  apiVersion: 'apps/v1',
  kind: 'StatefulSet',
  plural: 'statefulsets',
};
const ENDPOINT_SLICES: ResourceType<KubeObject & { endpoints?: { addresses: string[] }[] }> = {
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  plural: 'endpointslices',
};

async function listClasses(client: KubeClient, resource: ResourceType<KubeObject>): Promise<StorageOrIngressClass[]> {
  const annotation = `${resource.kind.toLowerCase()}.kubernetes.io/is-default-class`;
  return (await client.api(resource).list()).map(({ metadata: { name, annotations } }) => ({
    name,
    isDefault: annotations?.[annotation] === 'true',
  }));
}

async function listAddresses(client: KubeClient): Promise<string[]> {
  const [nodes, apiServers, serviceCidrs] = await Promise.all([
    client.api(NODES).list(),
    client.api(ENDPOINT_SLICES, 'default').get('kubernetes'),
    // Kubernetes serves ServiceCIDRs from 1.33 on.
    client
      .api(SERVICE_CIDRS)
      .list()
      .catch((error: unknown) => (isKubeError(error, 404) ? [] : Promise.reject(error))),
  ]);
  return [
    ...nodes.flatMap(({ spec }) => spec?.podCIDRs ?? []),
    ...serviceCidrs.flatMap(({ spec }) => spec?.cidrs ?? []),
    ...nodes
      .flatMap(({ status }) => status?.addresses ?? [])
      .flatMap(({ type, address }) => (type.endsWith('IP') ? address : [])),
    ...(apiServers?.endpoints ?? []).flatMap(({ addresses }) => addresses),
  ];
}

async function readExistingInstall(client: KubeClient): Promise<ExistingInstall | undefined> {
  const [settings, deployments, nats, namespace, ingress] = await Promise.all([
    client.api(CONFIG_MAPS, SYSTEM_NAMESPACE).get('kimo-settings'),
    client.api(DEPLOYMENTS, SYSTEM_NAMESPACE).list({ labelSelector: 'app.kubernetes.io/part-of=kimo' }),
    client.api(STATEFUL_SETS, SYSTEM_NAMESPACE).get('nats'),
    client.api(NAMESPACES).get(CHALLENGE_NAMESPACE),
    client.api(INGRESSES, SYSTEM_NAMESPACE).get('gateway'),
  ]);
  if (!settings && deployments.length === 0 && !nats) return undefined;
  return {
    settings: settings?.data ?? {},
    replicas: Object.fromEntries(deployments.map(({ metadata, spec }) => [metadata.name, spec?.replicas ?? 1])),
    podSecurity: namespace?.metadata.labels?.[POD_SECURITY_LABEL],
    pullSecret: deployments[0]?.spec?.template.spec?.imagePullSecrets?.[0]?.name,
    ingress: ingress?.spec && { host: ingress.spec.rules?.[0]?.host, className: ingress.spec.ingressClassName },
    isGatewayReady: deployments.some(
      ({ metadata, status }) => metadata.name === 'gateway' && Boolean(status?.readyReplicas),
    ),
    nats: nats?.spec && {
      replicas: nats.spec.replicas ?? 1,
      image: nats.spec.template.spec?.containers[0]?.image,
      volumeClaims: nats.spec.volumeClaimTemplates,
    },
  };
}

export async function readClusterFacts(client: KubeClient): Promise<ClusterFacts> {
  const [{ gitVersion: version }, storageClasses, ingressClasses, addresses, secrets, existing] = await Promise.all([
    client.json<{ gitVersion: string }>({ method: 'GET', path: '/version' }),
    listClasses(client, STORAGE_CLASSES),
    listClasses(client, INGRESS_CLASSES),
    listAddresses(client),
    client.api(SECRETS, SYSTEM_NAMESPACE).list(),
    readExistingInstall(client),
  ]);
  return {
    version,
    storageClasses,
    ingressClasses,
    addresses,
    secretNames: secrets.map(({ metadata }) => metadata.name),
    existing,
  };
}
