import { randomBytes } from 'node:crypto';
import type { ChallengeInstance, KubeObject, NewObjectMeta, TemplateSpec } from '@kimo/crd';
import { hasStarted, isTerminal, LABELS, ownerReference } from '@kimo/domain';
import {
  INSTANCES,
  NETWORK_POLICIES,
  NODES,
  type Pod,
  PODS,
  type ResourceClient,
  type ResourceType,
  SERVICES,
  SETS,
  TEMPLATES,
} from '@kimo/kube';
import { errorMessage, formatDuration, toTimestamp } from '@kimo/primitives';
import { showProgress } from '../command-line/output';
import { poll } from '../poll';
import type { Install } from './install';

/** Labels every object that a run of the doctor creates. The value is the run's name. */
export const DOCTOR_LABEL = 'kimo.io/doctor';
export const NOT_CANARIES = { labelSelector: `!${DOCTOR_LABEL}` };
const NAME_PREFIX = 'kimo-doctor-';

/** For where there are no labels, such as in an event. */
export function isCanaryName(name: string): boolean {
  return name.startsWith(NAME_PREFIX);
}

/** In the order of removal. The set goes last, because it hides the templates from players. */
const CREATED_RESOURCES: readonly ResourceType<KubeObject>[] = [INSTANCES, PODS, NETWORK_POLICIES, TEMPLATES, SETS];
const DEFAULT_KUBELET_PORT = 10_250;
const CLEAN_UP_TIMEOUT_MS = 90_000;
// The canaries end by themselves after this time, in case the doctor is killed before its clean-up.
const LIFETIME_MS = 30 * 60_000;

const ROLES = ['target', 'prober', 'egress'] as const;
type CanaryRole = (typeof ROLES)[number];

const isStuck = ({ status }: ChallengeInstance): boolean =>
  isTerminal(status?.phase) || status?.reason === 'ImagePullBackOff';

/**
 * Creates and removes the test instances and pods of one run of the doctor. No create request is ever aborted, so the
 * clean-up cannot miss an object that is still being created.
 */
export class Canaries {
  readonly runName = `${NAME_PREFIX}${randomBytes(3).toString('hex')}`;
  private readonly instanceNames = ROLES.map((role) => `${this.runName}-${role}`);
  private set?: KubeObject;

  constructor(
    private readonly install: Install,
    readonly timeoutMs: number,
    readonly signal: AbortSignal,
  ) {}

  /** Runs a template as a preview, in a round that ended long ago, so that no player sees it. */
  async start(role: CanaryRole, spec: TemplateSpec): Promise<ChallengeInstance> {
    this.signal.throwIfAborted();
    this.set ??= await this.api(SETS).create({
      metadata: this.metadata(),
      spec: { challenges: this.instanceNames, schedule: { endAt: toTimestamp(0) } },
    });
    const metadata = this.metadata(role);
    await this.api(TEMPLATES).create({ metadata, spec });
    const notAfter = toTimestamp(Date.now() + LIFETIME_MS);
    await this.api(INSTANCES).create({
      metadata,
      spec: { templateRef: metadata.name, team: this.runName, preview: true, notAfter },
    });
    const readInstance = async (): Promise<ChallengeInstance | undefined> => {
      const instance = await this.api(INSTANCES).get(metadata.name);
      showProgress(`Starting the ${role} canary: ${instance?.status?.reason ?? instance?.status?.phase ?? 'Pending'}`);
      return instance;
    };
    const instance = await poll(
      readInstance,
      (seen) => !seen || hasStarted(seen.status?.phase) || isStuck(seen),
      this.timeoutMs,
      this.signal,
    );
    if (instance && hasStarted(instance.status?.phase)) return instance;
    const { phase = 'Pending', reason = 'no reason given', message = '' } = instance?.status ?? {};
    const waited = !instance || isStuck(instance) ? '' : ` after ${formatDuration(this.timeoutMs)}`;
    throw new Error(
      `${metadata.name} is ${phase}${waited} (${reason}). ${message}\nIt runs ${spec.container.image}; --image and --probe-image name other images.`,
    );
  }

  async findRunningPod({ metadata }: ChallengeInstance, container: string): Promise<Pod> {
    const pods = await this.api(PODS).list({
      labelSelector: `${LABELS.instance}=${metadata.name},${LABELS.container}=${container}`,
    });
    const pod = pods.find(({ status }) => status?.podIP);
    if (!pod) throw new Error(`${metadata.name} has no running pod of its container ${container}`);
    return pod;
  }

  /** A challenge pod is not told where the API is, so the doctor looks it up. */
  async apiAddress(): Promise<string> {
    const { clusterIP, ports: [{ port } = { port: 443 }] = [] } =
      (await this.install.client.api(SERVICES, 'default').get('kubernetes'))?.spec ?? {};
    if (!clusterIP) throw new Error('the cluster has no Service named kubernetes in the namespace default');
    return `${clusterIP} ${port}`;
  }

  async isAllowEgressUsed(): Promise<boolean> {
    return (await this.api(TEMPLATES).list(NOT_CANARIES)).some(({ spec }) => spec.network?.allowEgress);
  }

  async kubeletPort({ spec }: Pod): Promise<number> {
    const node = await this.install.client
      .api(NODES)
      .get(spec?.nodeName ?? '')
      .catch(() => undefined);
    // The Kubernetes API spells this field with a capital letter.
    const endpoint = node?.status?.daemonEndpoints?.kubeletEndpoint as { Port?: number } | undefined;
    return endpoint?.Port || DEFAULT_KUBELET_PORT;
  }

  /**
   * The probing pods test their own fences, so their target must admit them. Behind the router, the target's fence
   * admits nothing else.
   */
  async openToEveryPod({ metadata, status }: ChallengeInstance): Promise<void> {
    if (!status?.routing) return;
    const podSelector = { matchLabels: { [LABELS.instance]: metadata.name } };
    const ports = status.routing.ports.map(({ containerPort }) => ({ port: containerPort }));
    await this.api(NETWORK_POLICIES).create({
      metadata: this.metadata('open'),
      spec: { podSelector, policyTypes: ['Ingress'], ingress: [{ ports }] },
    });
  }

  /**
   * Starts the unfenced control pod. A NetworkPolicy allows all its egress, in case the namespace denies by default.
   */
  async startControlPod(spec: Pod['spec']): Promise<Pod> {
    const metadata = this.metadata('control');
    const podSelector = { matchLabels: { [DOCTOR_LABEL]: this.runName, [`${DOCTOR_LABEL}-control`]: 'true' } };
    await this.api(NETWORK_POLICIES).create({ metadata, spec: { podSelector, policyTypes: ['Egress'], egress: [{}] } });
    await this.api(PODS).create({
      metadata: { ...metadata, labels: podSelector.matchLabels },
      spec: spec && { ...spec, activeDeadlineSeconds: LIFETIME_MS / 1_000 },
    });
    showProgress('Starting the control pod');
    const pod = await poll(
      () => this.api(PODS).get(metadata.name),
      (seen) => seen?.status?.phase !== 'Pending',
      this.timeoutMs,
      this.signal,
    );
    if (pod?.status?.phase === 'Running') return pod;
    throw new Error(`the control pod is ${pod?.status?.phase ?? 'gone'}. ${pod?.status?.message ?? ''}`);
  }

  readLog({ metadata }: Pod): Promise<string> {
    return this.install.client.text({ method: 'GET', path: `${this.api(PODS).pathOf(metadata)}/log` });
  }

  /** Removes this run's objects, and those of an earlier run that was killed. Returns the objects that remain. */
  async cleanUp(): Promise<string[]> {
    const shouldRemove = ({ metadata }: KubeObject): boolean =>
      metadata.labels?.[DOCTOR_LABEL] === this.runName ||
      Date.parse(metadata.creationTimestamp) < Date.now() - 2 * LIFETIME_MS;
    const removeAndList = async (): Promise<string[]> => {
      const remaining: string[] = [];
      for (const resource of CREATED_RESOURCES) {
        for (const object of (await this.api(resource).list({ labelSelector: DOCTOR_LABEL })).filter(shouldRemove)) {
          if (!object.metadata.deletionTimestamp) await this.api(resource).delete(object);
          remaining.push(`${resource.kind}/${object.metadata.name}`);
        }
      }
      const pods = await this.api(PODS).list({
        labelSelector: `${LABELS.instance} in (${this.instanceNames.join()})`,
      });
      return [...remaining, ...pods.map(({ metadata }) => `Pod/${metadata.name}`)];
    };
    showProgress('Removing the canaries');
    return poll(
      () => removeAndList().catch((error: unknown) => [errorMessage(error)]),
      (names) => names.length === 0,
      CLEAN_UP_TIMEOUT_MS,
    );
  }

  private metadata(role?: string): NewObjectMeta {
    const ownerReferences = this.set && [
      { ...ownerReference(SETS, this.set), controller: false, blockOwnerDeletion: false },
    ];
    return {
      name: role ? `${this.runName}-${role}` : this.runName,
      labels: { [DOCTOR_LABEL]: this.runName },
      ownerReferences,
    };
  }

  private api<T extends KubeObject>(resource: ResourceType<T>): ResourceClient<T> {
    return this.install.client.api(resource, this.install.namespace);
  }
}
