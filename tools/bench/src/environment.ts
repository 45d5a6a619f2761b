import { setTimeout as delay } from 'node:timers/promises';
import { type ClusterOptions, type ProgressListener, waitFor } from '@kimo/cluster';
import type { KubeObject } from '@kimo/crd';
import { collectionPath, TEMPLATES } from '@kimo/kube';
import { type Settings, type Stack, startStack } from '@kimo/stack';
import { scratchDir, type TemplateOverrides, WebhookReceiver, World } from '@kimo/testing';
import { type ApiCall, startApiCallMeter } from './audit-log';
import { startCpuMeter } from './process-usage';

// At Kubernetes' defaults 5,000 instances would take half an hour to create, and run out of ports at 2,768.
const LARGE_CLUSTER_OPTIONS = { controllerQps: 1_000, nodePortRange: '10000-32767' };
const WAIT_TIMEOUT_MS = 20 * 60_000;
// An idle cluster still renews a Lease for each controller, and the API server's own Lease.
const IDLE_WRITES_PER_SECOND = 6;

/** A cluster with one replica of each service, with sign-in, webhooks, the audit log and etcd's fsync all on. */
export class BenchEnvironment extends World {
  private constructor(
    stack: Stack,
    webhook: WebhookReceiver,
    readonly log: ProgressListener,
  ) {
    super(() => ({ stack, webhook }));
  }

  static async use<T>(
    nodes: ClusterOptions['nodes'],
    log: ProgressListener,
    work: (env: BenchEnvironment) => Promise<T>,
    settings: Settings = {},
  ): Promise<T> {
    const webhook = await WebhookReceiver.start();
    const inheritedEnv = Object.entries(process.env).filter(([name]) => /^(KIMO_|NODE_OPTIONS$)/.test(name));
    try {
      const stack = await startStack({
        nodes,
        onProgress: log,
        dir: scratchDir(),
        cluster: { auditLog: true, ...(nodes === 'simulated' && LARGE_CLUSTER_OPTIONS) },
        env: {
          ...Object.fromEntries(inheritedEnv),
          ...settings,
          KIMO_WEBHOOK_URL: webhook.url,
          KIMO_WEBHOOK_SECRET: webhook.secret,
        },
      });
      const stop = (): void => void stack.stop().finally(() => process.exit(130));
      process.on('SIGINT', stop).on('SIGTERM', stop);
      try {
        const env = new BenchEnvironment(stack, webhook, log);
        await env.secret('flag', 'ctf{benchmark}');
        return await work(env);
      } finally {
        for (const replica of stack.replicas())
          for (const line of replica.warningsAndErrors().slice(-5)) log(`${replica.name}: ${line}`);
        await stack.stop();
        process.off('SIGINT', stop).off('SIGTERM', stop);
      }
    } finally {
      await webhook.stop();
    }
  }

  /** Creates a template whose instances each have their own flag and do not expire during the run. */
  async createTemplate(name: string, overrides: TemplateOverrides = {}): Promise<void> {
    await this.template(name, {
      ttl: '12h',
      flagMode: 'perInstance',
      flagSecretRef: { name: 'flag' },
      container: { flag: { env: 'FLAG' } },
      ...overrides,
    });
  }

  async resizePool(name: string, size: number): Promise<void> {
    const [path, body] = [this.templates.pathOf({ name }), { spec: { pool: { size } } }];
    await this.stack.client.json({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' });
  }

  /** The count in the template's status lags, so it must stay at `size` for longer than that lag. */
  async waitForPoolSize(name: string, size: number): Promise<void> {
    let since = performance.now();
    await this.waitUntil(`${size} spares of ${name}`, async () => {
      if ((await this.templates.get(name))?.status?.readySpares !== size) since = performance.now();
      return size === 0 ? performance.now() - since > 200 : performance.now() - since > 1_200;
    });
  }

  /** Polls slowly, so that polling takes little CPU from the work that is being measured. */
  async waitUntil(what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
    await waitFor(what, async () => (await condition()) || delay(200, false), { timeoutMs: WAIT_TIMEOUT_MS });
  }

  /** Waits until Kubernetes' controllers have emptied their queues, which is visible only as a drop in etcd writes. */
  async waitUntilSettled(): Promise<void> {
    const path = collectionPath(TEMPLATES, this.stack.namespace);
    const readEtcdRevision = async (): Promise<bigint> =>
      BigInt((await this.stack.client.json<KubeObject>({ method: 'GET', path })).metadata.resourceVersion);
    await this.waitUntil('the cluster to settle', async () => {
      const before = await readEtcdRevision();
      await delay(1_000);
      return (await readEtcdRevision()) - before <= IDLE_WRITES_PER_SECOND;
    });
  }

  startCpuMeter(): () => Record<string, number> {
    return startCpuMeter((pid) =>
      pid === process.pid ? 'benchmark' : this.stack.replicas().find((replica) => replica.pid === pid)?.service,
    );
  }

  startApiCallMeter(): () => Promise<ApiCall[]> {
    return startApiCallMeter(this.cluster.auditLog ?? '', this.stack.systemNamespace);
  }
}
