import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { freePort, SIMULATED_ADDRESS_ANNOTATION } from '@kimo/cluster';
import type { ChallengeInstance, InstanceSpec, InstanceStatus, Protocol } from '@kimo/crd';
import { LABELS } from '@kimo/domain';
import type { Pod } from '@kimo/kube';
import { type StackSettings, startStack } from '@kimo/stack';
import { scratchDir } from './scratch-dir';
import { WebhookReceiver } from './webhook-receiver';
import { World } from './world';

/** A stack for LoopbackInstances, in which no service runs until a replica is added. */
export const ROUTER_ONLY_STACK: Omit<StackSettings, 'dir'> = {
  replicas: 0,
  cluster: { fastDisk: true },
  env: { KIMO_EXPOSURE: 'router' },
};

/** Runs `work` on a ROUTER_ONLY_STACK of its own, outside Jest. */
export async function withRouterOnlyStack<T>(work: (world: World) => Promise<T>): Promise<T> {
  const stack = await startStack({ ...ROUTER_ONLY_STACK, nodes: 'simulated', dir: scratchDir() });
  const webhook = await WebhookReceiver.start();
  try {
    return await work(new World(() => ({ stack, webhook })));
  } finally {
    await Promise.all([webhook.stop(), stack.stop()]);
  }
}

export const LOOPBACK_DOMAIN = 'kimo.localhost';

// Not every machine delivers the rest of 127.0.0.0/8 to a listener, so pods differ by port and not by address.
const ADDRESS = '127.0.0.1';
// A Service at this address refuses every connection, because the caller listens on IPv4 only.
const REFUSING_ADDRESS = '::1';

export interface LoopbackInstance {
  readonly name: string;
  readonly uid: string;
  readonly httpHost: string;
  readonly tlsHost: string;
  readonly ticket: string;
  readonly containerPort: number;
}

export interface LoopbackInstanceOptions {
  /** Default: an instance that a team owns. */
  readonly spec?: Partial<InstanceSpec>;
  readonly isSpare?: boolean;
  readonly startTimeout?: string;
  /** Default: a free port. To give a pod the port of another is to reuse its address. */
  readonly containerPort?: number;
  /** By default the Service leads to whatever listens as the pod. */
  readonly isServiceRefusing?: boolean;
}

export interface LoopbackPodOptions {
  readonly reset?: number;
  /** Keeps the pod in the API server after its deletion has begun. */
  readonly hasFinalizer?: boolean;
}

/**
 * Instances for the router to route to, on simulated nodes with no controller running. Their pods are on loopback, where
 * the caller listens in their place.
 */
export class LoopbackInstances {
  constructor(private readonly world: World) {}

  /** Creates a Running instance with an http, a tls and a tcp port, and no pod. */
  async create(options: LoopbackInstanceOptions = {}): Promise<LoopbackInstance> {
    const { spec, isSpare, startTimeout = '2m' } = options;
    const containerPort = options.containerPort ?? (await freePort());
    const serviceAddress = options.isServiceRefusing ? REFUSING_ADDRESS : ADDRESS;
    const id = randomBytes(12).toString('hex');
    const name = `routed-${id}`;
    const names = { httpHost: `http-${id}.${LOOPBACK_DOMAIN}`, tlsHost: `tls-${id}.${LOOPBACK_DOMAIN}`, ticket: id };
    const hosts: [Protocol, string][] = [
      ['http', names.httpHost],
      ['tls', names.tlsHost],
      ['tcp', LOOPBACK_DOMAIN],
    ];
    const created = await this.world.instances.create({
      metadata: { name, labels: isSpare ? { [LABELS.spare]: 'true' } : {} },
      spec: { templateRef: 'routed', team: isSpare ? undefined : id, ...spec },
    });
    const status: InstanceStatus = {
      phase: 'Running',
      endpoints: hosts.map(([protocol, host]) => ({
        ...{ name: protocol, protocol, host, port: 1, url: `${protocol}://${host}`, connect: host },
        ticket: protocol === 'tcp' ? id : undefined,
      })),
      routing: {
        startTimeout,
        ports: hosts.map(([name]) => ({ name, container: 'main', containerPort, serviceAddress })),
      },
    };
    await this.world.instances.replaceStatus({ ...created, status });
    return { name, uid: created.metadata.uid, containerPort, ...names };
  }

  /** The simulator then reports the pod as running. */
  addPod(instance: LoopbackInstance, options: LoopbackPodOptions = {}): Promise<Pod> {
    const { reset = 0, hasFinalizer } = options;
    return this.world.pods.create({
      metadata: {
        name: `${instance.name}-${randomBytes(3).toString('hex')}`,
        labels: { [LABELS.instanceUid]: instance.uid, [LABELS.container]: 'main', [LABELS.reset]: String(reset) },
        annotations: { [SIMULATED_ADDRESS_ANNOTATION]: ADDRESS },
        finalizers: hasFinalizer ? ['kimo.io/test'] : [],
      },
      spec: {
        nodeName: this.world.cluster.nodes[0]?.name,
        securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
        containers: [
          {
            name: 'main',
            image: 'simulated',
            securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
          },
        ],
      },
    });
  }

  async patchSpec({ name }: LoopbackInstance, spec: Partial<InstanceSpec>): Promise<void> {
    await this.mergePatch(this.world.instances.pathOf({ name }), { spec });
  }

  async patchStatus({ name }: LoopbackInstance, status: ChallengeInstance['status']): Promise<void> {
    await this.mergePatch(`${this.world.instances.pathOf({ name })}/status`, { status });
  }

  async delete({ name }: LoopbackInstance): Promise<void> {
    await this.world.stack.client.json({ method: 'DELETE', path: this.world.instances.pathOf({ name }) });
  }

  /** Listens as the instance's pod. Returns the function that stops, and closes every connection. */
  async listen(
    { containerPort }: Pick<LoopbackInstance, 'containerPort'>,
    onConnection: (socket: Socket) => void,
  ): Promise<() => Promise<void>> {
    const open = new Set<Socket>();
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      open.add(socket.on('error', () => undefined).on('close', () => open.delete(socket)));
      onConnection(socket);
    });
    await once(server.listen({ host: ADDRESS, port: containerPort, backlog: 4096 }), 'listening');
    return async () => {
      for (const socket of open) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    };
  }

  private mergePatch(path: string, body: object): Promise<unknown> {
    return this.world.stack.client.json({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' });
  }
}
