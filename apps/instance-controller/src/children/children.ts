import { Injectable } from '@nestjs/common';
import { type ChallengeInstance, type KubeObject, LABELS, type NetworkFence } from '@kimo/api';
import {
  type Collection,
  type Deployment,
  DEPLOYMENTS,
  FENCES,
  HTTP_ROUTES,
  INGRESSES,
  type InformerOptions,
  type Pod,
  PODS,
  type Resource,
  type Route,
  type Secret,
  SECRETS,
  type Service,
  SERVICES,
  TLS_ROUTES,
} from '@kimo/kube';
import { Watches } from '@kimo/service';
import { serviceEssence } from '../build/services';
import { InstanceSettings } from '../instance-settings';
import { leanPod, type PodState } from '../observe/pod-state';

export function childrenOf<T extends KubeObject>(cache: Collection<T>, { metadata }: ChallengeInstance): T[] {
  return cache.find('instance', metadata.uid);
}

/** Caches of all that instances own. Each keeps only what is read, which is what lets one process hold thousands. */
@Injectable()
export class Children {
  readonly deployments: Collection<Deployment>;
  readonly pods: Collection<Pod & { state?: PodState }>;
  readonly services: Collection<Service>;
  readonly secrets: Collection<Secret>;
  readonly fences: Collection<NetworkFence>;
  /** Only the kinds that the exposure uses, as the others may not be installed. */
  readonly routes: ReadonlyMap<'http' | 'tls', Collection<Route>>;

  constructor(watches: Watches, { exposure }: InstanceSettings) {
    const watch = <T extends KubeObject>(resource: Resource<T>, options: InformerOptions<T> = {}): Collection<T> =>
      watches.watch(resource, {
        labelSelector: LABELS.instanceUid,
        indexes: { instance: ({ metadata }) => metadata.labels?.[LABELS.instanceUid] },
        ...options,
      });
    this.deployments = watch(DEPLOYMENTS, {
      trim: ({ metadata, status }) => ({
        metadata,
        status: { conditions: status?.conditions?.filter(({ type }) => type === 'ReplicaFailure') },
      }),
    });
    this.pods = watch(PODS, { trim: leanPod });
    this.services = watch(SERVICES, {
      trim: (service) => ({ metadata: service.metadata, spec: serviceEssence(service) }),
    });
    this.secrets = watch(SECRETS, { metadataOnly: true, trim: ({ metadata }) => ({ metadata }) });
    this.fences = watch(FENCES);
    const routes = new Map<'http' | 'tls', Collection<Route>>();
    const bare = { metadataOnly: true };
    if (exposure === 'ingress') routes.set('http', watch(INGRESSES as Resource<Route>, bare));
    if (exposure === 'gateway') routes.set('http', watch(HTTP_ROUTES, bare)).set('tls', watch(TLS_ROUTES, bare));
    this.routes = routes;
  }

  /** Every kind that KIMO creates itself. */
  get made(): Collection<KubeObject>[] {
    return [
      this.deployments,
      this.services,
      this.secrets,
      this.fences,
      ...this.routes.values(),
    ] as Collection<KubeObject>[];
  }
}
