import { isDeepStrictEqual } from 'node:util';
import { isStaleWriteError, KubeClient, NODES, type Pod, PODS, ResourceCache } from '@kimo/kube';
import { simulatedStatus } from './pod-status';
import { NODE_NAMES, PodAddresses, simulatedNode } from './simulated-nodes';

// This many requests keep a small API server busy without crowding out the clients under test.
const CONCURRENCY = 16;
const RETRY_MS = 250;

/** Acts as the scheduler and the kubelets of a cluster whose pods run nothing. */
class Simulator {
  private readonly pods: ResourceCache<Pod>;
  private readonly addresses = new PodAddresses();
  private readonly waiting = new Set<string>();
  private readonly active = new Set<string>();
  private bindings = 0;

  constructor(private readonly client: KubeClient) {
    this.pods = new ResourceCache(client.api(PODS), { onError: (error) => console.error(String(error)) });
    this.pods.onChange(({ metadata }, { deleted }) => {
      if (deleted) this.addresses.release(metadata.uid);
      else this.enqueue(`${metadata.namespace}/${metadata.name}`);
    });
  }

  run(): Promise<void> {
    return this.pods.run(new AbortController().signal);
  }

  private enqueue(key: string): void {
    this.waiting.add(key);
    this.dispatch();
  }

  private dispatch(): void {
    for (const key of this.waiting) {
      if (this.active.size >= CONCURRENCY) return;
      if (this.active.has(key)) continue;
      this.waiting.delete(key);
      this.active.add(key);
      this.reconcile(this.pods.get(key))
        .catch((error: unknown) => {
          // After a conflict, the watch delivers the newer pod and enqueues it again.
          if (isStaleWriteError(error)) return;
          console.error(`${key}: ${String(error)}`);
          setTimeout(() => this.enqueue(key), RETRY_MS);
        })
        .finally(() => {
          this.active.delete(key);
          this.dispatch();
        });
    }
  }

  private async reconcile(pod: Pod | undefined): Promise<void> {
    if (!pod) return;
    const { name, uid, deletionTimestamp, finalizers } = pod.metadata;
    if (deletionTimestamp) {
      // With a grace period of 0 and no finalizer, a pod remains only if the API server died while deleting it.
      const { deletionGracePeriodSeconds } = pod.metadata as { deletionGracePeriodSeconds?: number };
      if (deletionGracePeriodSeconds || !finalizers?.length) await this.pods.delete(pod, { gracePeriodSeconds: 0 });
    } else if (!pod.spec?.nodeName) {
      const target = { kind: 'Node', name: NODE_NAMES[this.bindings++ % NODE_NAMES.length] };
      const body = { apiVersion: 'v1', kind: 'Binding', metadata: { name, uid }, target };
      await this.client.json({ method: 'POST', path: `${this.pods.api.pathOf(pod.metadata)}/binding`, body });
    } else if (pod.status?.phase !== 'Failed' && pod.status?.phase !== 'Succeeded') {
      const status = simulatedStatus(pod, this.addresses.allocate(uid), new Date().toISOString());
      if (!isDeepStrictEqual(status, pod.status)) await this.pods.replaceStatus({ ...pod, status });
    }
  }
}

export async function runSimulator(kubeconfig: string): Promise<void> {
  const client = KubeClient.fromFile(kubeconfig, { userAgent: 'simulator' });
  for (const name of NODE_NAMES) await client.api(NODES).create(simulatedNode(name));
  await new Simulator(client).run();
}
