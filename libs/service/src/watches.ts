import { setMaxListeners } from 'node:events';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Counter } from 'prom-client';
import { type KubeObject, messageOf } from '@kimo/api';
import { type Api, Collection, hasStatus, type InformerOptions, KubeClient, type Resource } from '@kimo/kube';
import { Env, missing, SettingError } from './env';
import { Health } from './health';
import { Log } from './log';
import { ServiceSettings } from './service-settings';

const restarts = new Counter({
  name: 'kimo_watch_restarts_total',
  help: 'Lists and watches that failed and were retried.',
  labelNames: ['resource'],
});

// A healthy watch ends and is renewed every minute.
const DEAD_WATCH_MS = 180_000;

/** A service's way to Kubernetes. It is ready once every cache that it asked for is in sync. */
@Injectable()
export class Watches implements OnApplicationShutdown {
  readonly client: KubeClient;
  private readonly stopping = new AbortController();
  private readonly caches: { synced: Promise<void>; hasSynced: boolean }[] = [];

  constructor(
    env: Env,
    private readonly settings: ServiceSettings,
    private readonly health: Health,
    private readonly log: Log,
  ) {
    this.client = connect(env, `kimo-${settings.service}`);
    setMaxListeners(0, this.stopping.signal);
  }

  api<T extends KubeObject>(resource: Resource<T>): Api<T> {
    return this.client.api(resource, this.settings.namespace);
  }

  watch<T extends KubeObject>(
    resource: Resource<T>,
    options: InformerOptions<T> = {},
    namespace: string = this.settings.namespace,
  ): Collection<T> {
    const { plural } = resource;
    restarts.inc({ resource: plural }, 0);
    const onTrouble = (error: unknown): void => {
      restarts.inc({ resource: plural });
      if (hasStatus(error, 404))
        this.log.trouble(
          `waiting for ${plural}`,
          `the cluster does not serve ${resource.kind} ${resource.apiVersion}: install its CRD`,
        );
      else if (hasStatus(error, 403)) this.log.trouble(`waiting for permission to watch ${plural}`, error);
      else if (!hasStatus(error, 410)) this.log.trouble(`cannot watch ${plural}`, error);
    };
    const cache = new Collection(this.client.api(resource, namespace), { ...options, onTrouble });
    this.caches.push(cache);
    this.health.readiness.push(() => (cache.hasSynced ? undefined : `${plural} are not listed yet`));
    this.health.liveness.push(() =>
      cache.hasSynced && Date.now() - cache.lastContact > DEAD_WATCH_MS ? `the watch of ${plural} is dead` : undefined,
    );
    void cache.run(this.stopping.signal);
    return cache;
  }

  get hasSynced(): boolean {
    return this.caches.every((cache) => cache.hasSynced);
  }

  async synced(): Promise<void> {
    await Promise.all(this.caches.map((cache) => cache.synced));
  }

  onApplicationShutdown(): void {
    this.stopping.abort();
  }
}

/** Never falls back on ~/.kube/config: a service must not wander into somebody's current context. */
function connect(env: Env, userAgent: string): KubeClient {
  const path = env.text('KUBECONFIG');
  if (!path)
    return env.text('KUBERNETES_SERVICE_HOST')
      ? KubeClient.inCluster({ userAgent })
      : missing('KUBECONFIG', 'outside a cluster');
  try {
    return KubeClient.fromFile(path, { userAgent });
  } catch (error) {
    throw new SettingError('KUBECONFIG', `must name a kubeconfig file: ${messageOf(error).split('\n')[0]}`);
  }
}
