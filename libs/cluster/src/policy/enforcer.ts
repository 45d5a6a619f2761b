import { mkdirSync, watch } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import {
  Informer,
  KubeClient,
  type Namespace,
  NAMESPACES,
  NETWORK_POLICIES,
  type NetworkPolicy,
  type Pod,
  PODS,
} from '@kimo/kube';
import { run } from '../process/run';
import { AddressOwners } from './address-owners';
import { flushConntrack } from './conntrack';
import { renderRuleset, type Endpoint } from './ruleset';
import { SandboxDelay } from './policy-delay';
import { SandboxRecords, type Sandbox } from './sandboxes';

export const ENFORCER_READY_LINE = 'enforcing NetworkPolicy';

/** A process on the node, such as CoreDNS, that policies can select as if it were a pod. */
export type HostProcessEndpoint = Pick<Endpoint, 'address' | 'namespace' | 'labels' | 'ports'>;

export interface EnforcerOptions {
  kubeconfig: string;
  nodeName: string;
  /** The directory of the CNI library's result cache. */
  cniResults: string;
  hostProcesses: readonly HostProcessEndpoint[];
  /** How long a new pod is subject to no policy. Without a delay, a new pod is cut off until its rules are in place. */
  delayMs?: number;
  allowIcmp?: boolean;
}

type PodEndpoint = Omit<Endpoint, 'namespaceLabels'>;

const RETRY_MS = 50;

const logError = (error: unknown): void => console.error(String(error));

function podEndpoint({ metadata, spec }: Pod, address: string, link?: string): PodEndpoint {
  const { namespace = '', labels = {} } = metadata;
  const sidecars = spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  const ports = [...(spec?.containers ?? []), ...sidecars].flatMap((container) => container.ports ?? []);
  return { address, link, namespace, labels, ports };
}

/**
 * Keeps the node's nftables rules in step with the NetworkPolicies and the pod sandboxes. If the enforcer dies, new
 * pods stay cut off. It shares no rules with KIMO's fence controller, because the tests use it to check that
 * controller.
 */
class Enforcer {
  private readonly pods: Informer<Pod>;
  private readonly namespaces: Informer<Namespace>;
  private readonly policies: Informer<NetworkPolicy>;
  private readonly addressOwners = new AddressOwners();
  private readonly records: SandboxRecords;
  private readonly delay: SandboxDelay;
  private delayTimer?: NodeJS.Timeout;
  private appliedRules = '';
  private resolveNextChange: () => void = () => undefined;

  constructor(
    client: KubeClient,
    private readonly options: EnforcerOptions,
  ) {
    this.records = new SandboxRecords(options.cniResults);
    this.delay = new SandboxDelay(options.delayMs ?? 0);
    this.pods = new Informer(client.api(PODS), { onError: logError });
    this.namespaces = new Informer(client.api(NAMESPACES), { onError: logError });
    this.policies = new Informer(client.api(NETWORK_POLICIES), { onError: logError });
    this.namespaces.onChange(() => this.requestReconcile());
    this.policies.onChange(() => this.requestReconcile());
    this.pods.onChange((pod, { before, deleted }) => {
      const identity = (of: Pod): unknown => [of.metadata.labels, this.remoteAddressOf(of)];
      if (deleted || !before || !isDeepStrictEqual(identity(before), identity(pod))) this.requestReconcile();
    });
  }

  requestReconcile(): void {
    this.resolveNextChange();
  }

  async run(): Promise<never> {
    const informers = [this.pods, this.namespaces, this.policies];
    for (const informer of informers) void informer.run(new AbortController().signal);
    await Promise.all(informers.map(({ synced }) => synced));
    for (;;) {
      const nextChange = new Promise<void>((resolve) => (this.resolveNextChange = resolve));
      // While a watch is down, the cache may lack a new pod's policy, so new pods stay cut off until the watch is back.
      const allWatching = informers.every(({ watching }) => watching);
      if (!allWatching) setTimeout(() => this.requestReconcile(), RETRY_MS);
      await this.reconcile(allWatching);
      await nextChange;
    }
  }

  private async reconcile(assignNew: boolean): Promise<void> {
    const { hostProcesses, delayMs, allowIcmp } = this.options;
    const sandboxes = this.dueSandboxes();
    const { assigned, released } = this.addressOwners.update(sandboxes, assignNew);
    const local = assigned.flatMap((sandbox) => this.endpointOf(sandbox));
    const endpoints = [...local, ...this.remoteEndpoints(), ...hostProcesses].flatMap((endpoint) => {
      const namespace = this.namespaces.get(endpoint.namespace);
      return namespace ? [{ ...endpoint, namespaceLabels: namespace.metadata.labels ?? {} }] : [];
    });
    const enforcedLinks = delayMs ? sandboxes.map(({ link }) => link) : undefined;
    const rules = renderRuleset(this.policies.list(), endpoints, { enforcedLinks, allowIcmp });
    if (rules !== this.appliedRules) await run(['nft', '--file', '-'], { input: rules });
    if (!this.appliedRules) console.log(ENFORCER_READY_LINE);
    this.appliedRules = rules;
    for (const address of released) {
      void flushConntrack(address, logError).then(() => {
        this.addressOwners.markFlushed(address);
        this.requestReconcile();
      });
    }
  }

  private dueSandboxes(): Sandbox[] {
    const { due, nextInMs } = this.delay.update(this.records.list(), performance.now());
    clearTimeout(this.delayTimer);
    if (nextInMs !== undefined) this.delayTimer = setTimeout(() => this.requestReconcile(), nextInMs);
    return due;
  }

  /** A sandbox whose pod is not in the cache gets no endpoint, which cuts it off from the network. */
  private endpointOf({ pod: key, podUid, address, link }: Sandbox): PodEndpoint[] {
    const pod = this.pods.get(key);
    return pod?.metadata.uid === podUid ? [podEndpoint(pod, address, link)] : [];
  }

  /** The pods of other nodes. As under a real enforcer, they are known only once their status has an address. */
  private remoteEndpoints(): PodEndpoint[] {
    return this.pods.list().flatMap((pod) => {
      const address = this.remoteAddressOf(pod);
      return address ? [podEndpoint(pod, address)] : [];
    });
  }

  private remoteAddressOf({ spec, status }: Pod): string | undefined {
    // The status of a pod that has ended keeps its address, which may since belong to another pod.
    const hasEnded = status?.phase === 'Succeeded' || status?.phase === 'Failed';
    return spec?.nodeName === this.options.nodeName || spec?.hostNetwork || hasEnded ? undefined : status?.podIP;
  }
}

/** Must run in the node's network namespace. `json` holds the EnforcerOptions. */
export async function runEnforcer(json: string): Promise<void> {
  const options = JSON.parse(json) as EnforcerOptions;
  const { kubeconfig, cniResults } = options;
  const enforcer = new Enforcer(KubeClient.fromFile(kubeconfig, { userAgent: 'network-policy' }), options);
  mkdirSync(cniResults, { recursive: true });
  try {
    watch(cniResults, () => enforcer.requestReconcile());
  } catch (error) {
    // All of a user's processes share a small limit of inotify instances. Poll if that limit has been reached.
    logError(error);
    setInterval(() => enforcer.requestReconcile(), RETRY_MS);
  }
  await enforcer.run();
}
