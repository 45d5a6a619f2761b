import { EventEmitter } from 'node:events';
import { Injectable, Module } from '@nestjs/common';
import type { ChallengeInstance, KubeObject } from '@kimo/crd';
import { LABELS } from '@kimo/domain';
import { INSTANCES, type InformerOptions, type Pod, PODS, type ResourceCache, type ResourceType } from '@kimo/kube';
import { InformerFactory, KubernetesModule } from '@kimo/service';
import { type RoutedInstance, toRoutedInstance } from './routed-instance';
import { type RoutedPod, toRoutedPod } from './routed-pod';
import { type Route, routesOf } from './routes';

/** A cache that is filled with `Stored` objects and keeps only a `Slim` copy of each. */
export type SlimCache<Stored extends KubeObject, Slim extends KubeObject> = Pick<
  ResourceCache<Slim>,
  'get' | 'find' | 'onChange' | 'synced' | 'watchedVersion'
> &
  Pick<ResourceCache<Stored>, 'api' | 'fetch' | 'updateFromResponse'>;

function watchSlim<Stored extends KubeObject, Slim extends KubeObject>(
  informers: InformerFactory,
  resource: ResourceType<Stored>,
  slim: (stored: Stored) => Slim,
  options: InformerOptions<Slim> = {},
): SlimCache<Stored, Slim> {
  // An informer has one type for what it reads and what it keeps, which SlimCache tells apart again.
  const trim = slim as unknown as (object: Slim) => Slim;
  const cache = informers.watch(resource as ResourceType<KubeObject> as ResourceType<Slim>, { ...options, trim });
  return cache as unknown as SlimCache<Stored, Slim>;
}

export const POD_SELECTOR = LABELS.instanceUid;

/** The instances and their pods, and the route for each host name and ticket. */
@Injectable()
export class RouteTable {
  readonly instances: SlimCache<ChallengeInstance, RoutedInstance>;
  readonly pods: SlimCache<Pod, RoutedPod>;
  /** Emits a route's key when the route appears or changes. */
  readonly routeChanges: EventEmitter = new EventEmitter().setMaxListeners(0);
  private readonly routes = new Map<string, Route>();

  constructor(informers: InformerFactory) {
    this.instances = watchSlim(informers, INSTANCES, toRoutedInstance);
    this.pods = watchSlim(informers, PODS, toRoutedPod, {
      labelSelector: POD_SELECTOR,
      indexes: { instance: ({ instanceUid }) => instanceUid },
    });
    this.instances.onChange((instance, { before, deleted }) => {
      for (const [key] of before ? routesOf(before) : [])
        if (this.routes.get(key)?.instance === before) this.routes.delete(key);
      const routes = deleted ? [] : routesOf(instance);
      for (const [key, route] of routes) this.routes.set(key, route);
      for (const [key] of routes) this.routeChanges.emit(key);
    });
  }

  get(key: string): Route | undefined {
    return this.routes.get(key);
  }

  podsOf({ metadata }: RoutedInstance): RoutedPod[] {
    return this.pods.find('instance', metadata.uid);
  }
}

@Module({ imports: [KubernetesModule], providers: [RouteTable], exports: [RouteTable] })
export class RouteTableModule {}
