import type * as k8s from '@kubernetes/client-node';
import type { KubeObject } from '@kimo/crd';

/** A client-node model as JSON carries it: times are strings, and `from` has its real name. */
export type AsJson<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? AsJson<Item>[]
    : T extends object
      ? { [K in keyof T as K extends '_from' ? 'from' : K]: AsJson<T[K]> }
      : T;

export type Stored<T> = Omit<AsJson<T>, 'metadata'> & KubeObject;

export interface ResourceType<T extends KubeObject> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly clusterScoped?: boolean;
  /** Never set. The field only lets TypeScript infer T. */
  readonly sample?: T;
}

export type ConfigMap = Stored<k8s.V1ConfigMap>;
export type Deployment = Stored<k8s.V1Deployment>;
export type Ingress = Stored<k8s.V1Ingress>;
export type KubeEvent = Stored<k8s.CoreV1Event>;
export type KubeNode = Stored<k8s.V1Node>;
export type Lease = Stored<k8s.V1Lease>;
export type Namespace = Stored<k8s.V1Namespace>;
export type NetworkPolicy = Stored<k8s.V1NetworkPolicy>;
export type Pod = Stored<k8s.V1Pod>;
export type ResourceQuota = Stored<k8s.V1ResourceQuota>;
export type RuntimeClass = Stored<k8s.V1RuntimeClass>;
export type Secret = Stored<k8s.V1Secret>;
export type Service = Stored<k8s.V1Service>;
export type Route = KubeObject & { spec: object };

export const CONFIG_MAPS: ResourceType<ConfigMap> = { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' };
export const REPLICA_SETS: ResourceType<KubeObject> = {
  apiVersion: 'apps/v1',
  kind: 'ReplicaSet',
  plural: 'replicasets',
};
export const DEPLOYMENTS: ResourceType<Deployment> = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
};
export const EVENTS: ResourceType<KubeEvent> = { apiVersion: 'v1', kind: 'Event', plural: 'events' };
export const INGRESSES: ResourceType<Ingress> = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  plural: 'ingresses',
};
export const LEASES: ResourceType<Lease> = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', plural: 'leases' };
export const NAMESPACES: ResourceType<Namespace> = {
  apiVersion: 'v1',
  kind: 'Namespace',
  plural: 'namespaces',
  clusterScoped: true,
};
export const NETWORK_POLICIES: ResourceType<NetworkPolicy> = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  plural: 'networkpolicies',
};
export const NODES: ResourceType<KubeNode> = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', clusterScoped: true };
export const PODS: ResourceType<Pod> = { apiVersion: 'v1', kind: 'Pod', plural: 'pods' };
export const RESOURCE_QUOTAS: ResourceType<ResourceQuota> = {
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  plural: 'resourcequotas',
};
export const RUNTIME_CLASSES: ResourceType<RuntimeClass> = {
  apiVersion: 'node.k8s.io/v1',
  kind: 'RuntimeClass',
  plural: 'runtimeclasses',
  clusterScoped: true,
};
export const SECRETS: ResourceType<Secret> = { apiVersion: 'v1', kind: 'Secret', plural: 'secrets' };
export const SERVICES: ResourceType<Service> = { apiVersion: 'v1', kind: 'Service', plural: 'services' };
export const HTTP_ROUTES: ResourceType<Route> = {
  apiVersion: 'gateway.networking.k8s.io/v1',
  kind: 'HTTPRoute',
  plural: 'httproutes',
};
export const TLS_ROUTES: ResourceType<Route> = {
  apiVersion: 'gateway.networking.k8s.io/v1',
  kind: 'TLSRoute',
  plural: 'tlsroutes',
};

/** Without a namespace, the path covers every namespace. */
export function collectionPath(
  { apiVersion, plural, clusterScoped }: ResourceType<KubeObject>,
  namespace?: string,
): string {
  const group = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return namespace && !clusterScoped ? `${group}/namespaces/${namespace}/${plural}` : `${group}/${plural}`;
}

export function secretValue(secret: Secret | undefined, key: string): string | undefined {
  const encoded = secret?.data && Object.hasOwn(secret.data, key) ? secret.data[key] : undefined;
  return encoded === undefined ? undefined : Buffer.from(encoded, 'base64').toString();
}
