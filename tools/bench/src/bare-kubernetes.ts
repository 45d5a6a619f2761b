import { waitFor } from '@kimo/cluster';
import { LABELS } from '@kimo/domain';
import { type Deployment, DEPLOYMENTS, KubeClient, ResourceCache, type Service, SERVICES } from '@kimo/kube';
import type { BenchEnvironment } from './environment';

const LABEL = 'bench.kimo.io/bare';

type DeploymentSpec = NonNullable<Deployment['spec']>;

/** A bare pod has no fence, so KIMO's init container would wait for the fence until its timeout. */
export function withoutInitContainers(spec: DeploymentSpec): DeploymentSpec {
  const { template } = spec;
  return { ...spec, template: { ...template, spec: template.spec && { ...template.spec, initContainers: [] } } };
}

/** The baseline: a Deployment and a NodePort Service that are created directly on the API server, without KIMO. */
export class BareKubernetes {
  /** How many writes the baseline has sent to the API server. */
  writes = 0;
  private readonly client: KubeClient;
  private readonly created: [Deployment, Service][] = [];
  private count = 0;

  private constructor(
    private readonly env: BenchEnvironment,
    private readonly deploymentSpec: DeploymentSpec,
  ) {
    this.client = KubeClient.fromFile(env.cluster.kubeconfig);
    this.client.beforeWrite = () => this.writes++;
  }

  /** Makes a baseline with the same containers as the instance: image, probe, limits, hardening and flag Secret. */
  static async copyOf(env: BenchEnvironment, instance: string): Promise<BareKubernetes> {
    const [deployment] = await env.deployments.list({ labelSelector: `${LABELS.instance}=${instance}` });
    if (!deployment?.spec) throw new Error(`${instance} has no Deployment to copy.`);
    return new BareKubernetes(env, withoutInitContainers(deployment.spec));
  }

  /** Creates one Deployment and its Service, and does not wait for the pod. */
  async create(): Promise<{ name: string; url: string }> {
    const { namespace, cluster } = this.env.stack;
    const name = `bare-${this.count++}`;
    const labels = { [LABEL]: name };
    const template = { metadata: { labels }, spec: this.deploymentSpec.template.spec };
    const ports = [{ port: template.spec?.containers[0]?.ports?.[0]?.containerPort ?? 0 }];
    const [deployment, service] = await Promise.all([
      this.client.api(DEPLOYMENTS, namespace).create({
        metadata: { name, labels },
        spec: { ...this.deploymentSpec, selector: { matchLabels: labels }, template },
      }),
      this.client
        .api(SERVICES, namespace)
        .create({ metadata: { name, labels }, spec: { type: 'NodePort', selector: labels, ports } }),
    ]);
    this.created.push([deployment, service]);
    return { name, url: `http://${cluster.nodeAddress}:${service.spec?.ports?.[0]?.nodePort}` };
  }

  /** Passes `work` a start function that resolves when the pod is Ready, because simulated pods answer no requests. */
  async withReadyWatch<T>(work: (start: () => Promise<void>) => Promise<T>): Promise<T> {
    const pods = new ResourceCache(this.env.pods, { labelSelector: LABEL });
    const stopWatch = new AbortController();
    let onReady = (): void => undefined;
    pods.onChange(({ metadata, status }) => {
      const isReady = status?.conditions?.some(
        (condition) => condition.type === 'Ready' && condition.status === 'True',
      );
      if (isReady && metadata.labels?.[LABEL] === `bare-${this.count - 1}`) onReady();
    });
    void pods.run(stopWatch.signal);
    try {
      await waitFor('the watch of pods', () => pods.watching);
      return await work(async () => {
        await Promise.all([new Promise<void>((resolve) => (onReady = resolve)), this.create()]);
      });
    } finally {
      stopWatch.abort();
    }
  }

  async removeAll(): Promise<void> {
    const { deployments, services } = this.env;
    const created = this.created.splice(0);
    await Promise.all(
      created.flatMap(([deployment, service]) => [deployments.delete(deployment), services.delete(service)]),
    );
  }
}
