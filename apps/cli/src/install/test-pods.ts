import { randomBytes } from 'node:crypto';
import { DEFAULT_HELPER_IMAGE } from '@kimo/domain';
import { type KubeClient, NAMESPACES, NETWORK_POLICIES, type Pod, PODS, SECRETS } from '@kimo/kube';
import { showProgress } from '../command-line/output';
import { poll } from '../poll';
import { SYSTEM_NAMESPACE } from './cluster-facts';
import { clusterCidrsOf, type InstallPlan, unlistedPublicCidrs } from './install-plan';
import { describeWaitingPod } from './waiting-pod';

const SERVICE_ACCOUNTS = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };
const OPEN_PORT = 8080;
const CLOSED_PORT = 8081;
const EXIT_NOT_ENFORCED = 10;
const PULL_FAILURES = ['ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];

const SERVER_SCRIPT = `busybox httpd -p ${OPEN_PORT} && exec busybox httpd -f -p ${CLOSED_PORT}`;
// A blocked port proves something only while the open port answers. Some plugins apply a policy after a few seconds.
const CLIENT_SCRIPT = `
  connects() { busybox nc -w 2 "$0" "$1" -e /bin/busybox true; }
  for try in $(busybox seq 15); do
    if connects ${OPEN_PORT}; then result=${EXIT_NOT_ENFORCED}; connects ${CLOSED_PORT} || exit 0; fi
    busybox sleep 1
  done
  exit \${result:-1}`;

interface Container {
  readonly image: string;
  readonly command?: string[];
  readonly args?: string[];
}

const exitCodeOf = (pod: Pod | undefined): number | undefined =>
  pod?.status?.containerStatuses?.[0]?.state?.terminated?.exitCode;

function describeFailedStart(image: string, pod: Pod | undefined): string {
  return `A pod of ${image} did not start: ${(pod && describeWaitingPod(pod)) ?? 'it did not run within --timeout'}.`;
}

/** With some network plugins, no object of the API holds the pods' range. */
function findPodRangeProblem(podAddress: string, { settings }: InstallPlan): string | undefined {
  if (unlistedPublicCidrs([podAddress], clusterCidrsOf(settings)).length === 0) return undefined;
  return `Pods have addresses such as ${podAddress}, which is not private, and the cluster does not tell their range. Give it with --set KIMO_CLUSTER_CIDRS=...`;
}

function findPolicyProblem(image: string, client: Pod | undefined): string | undefined {
  const exitCode = exitCodeOf(client);
  if (exitCode === 0) return undefined;
  if (exitCode === undefined) return describeFailedStart(image, client);
  return exitCode === EXIT_NOT_ENFORCED
    ? "The cluster's network plugin does not enforce NetworkPolicy, so a player could reach other teams' instances."
    : 'One test pod could not connect to another, so it is not known whether NetworkPolicy is enforced.';
}

/** Runs pods in a temporary namespace, to learn what the API cannot tell. */
class TestPods {
  constructor(
    private readonly client: KubeClient,
    private readonly namespace: string,
    private readonly plan: InstallPlan,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal,
  ) {}

  async copyPullSecret(): Promise<void> {
    const name = this.plan.pullSecret;
    const secret = name && (await this.client.api(SECRETS, SYSTEM_NAMESPACE).get(name));
    if (secret)
      await this.client
        .api(SECRETS, this.namespace)
        .create({ metadata: { name }, type: secret.type, data: secret.data });
  }

  async findImageProblem(): Promise<string | undefined> {
    const { image } = this.plan;
    const pod = await this.run('image', { image, args: ['--list'] });
    if (exitCodeOf(pod) === 0) return undefined;
    if (exitCodeOf(pod) === undefined) return describeFailedStart(image, pod);
    return `${image} is not the image that holds every service. Build it with no SERVICE argument.`;
  }

  async findNetworkProblems(): Promise<(string | undefined)[]> {
    const image = this.plan.settings.KIMO_HELPER_IMAGE ?? DEFAULT_HELPER_IMAGE;
    const shell = (...args: string[]): Container => ({ image, command: ['/bin/busybox', 'sh', '-c'], args });
    await this.client.api(NETWORK_POLICIES, this.namespace).create({
      metadata: { name: 'server' },
      spec: { podSelector: { matchLabels: { role: 'server' } }, ingress: [{ ports: [{ port: OPEN_PORT }] }] },
    });
    const server = await this.run('server', shell(SERVER_SCRIPT), (pod) => pod.status?.phase === 'Running');
    const { phase, podIP } = server?.status ?? {};
    if (phase !== 'Running' || !podIP)
      return [`${describeFailedStart(image, server)} --set KIMO_HELPER_IMAGE=... names another BusyBox image.`];
    const client = await this.run('client', shell(CLIENT_SCRIPT, podIP));
    return [findPodRangeProblem(podIP, this.plan), findPolicyProblem(image, client)];
  }

  /** Returns the pod once it has ended, cannot pull its image or satisfies `isDone`, or when the time is up. */
  private async run(role: string, container: Container, isDone?: (pod: Pod) => boolean): Promise<Pod | undefined> {
    const pods = this.client.api(PODS, this.namespace);
    const { pullSecret } = this.plan;
    await pods.create({
      metadata: { name: role, labels: { role } },
      spec: {
        restartPolicy: 'Never',
        automountServiceAccountToken: false,
        terminationGracePeriodSeconds: 0,
        imagePullSecrets: pullSecret ? [{ name: pullSecret }] : undefined,
        securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } },
        containers: [
          {
            name: role,
            imagePullPolicy: 'IfNotPresent',
            securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
            ...container,
          },
        ],
      },
    });
    const hasResult = (pod: Pod | undefined): boolean =>
      !pod ||
      exitCodeOf(pod) !== undefined ||
      PULL_FAILURES.includes(pod.status?.containerStatuses?.[0]?.state?.waiting?.reason ?? '') ||
      isDone?.(pod) === true;
    return poll(() => pods.get(role), hasResult, this.timeoutMs, this.signal);
  }
}

/** Checks that the nodes can run the plan's image, that the pods' range is known, and that NetworkPolicy is enforced. Leaves nothing behind. */
export async function findProblemsWithTestPods(
  client: KubeClient,
  plan: InstallPlan,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<string[]> {
  const namespaces = client.api(NAMESPACES);
  const namespace = await namespaces.create({ metadata: { name: `kimo-install-${randomBytes(3).toString('hex')}` } });
  const { name } = namespace.metadata;
  try {
    showProgress(`Running test pods in the temporary namespace ${name}`);
    // Kubernetes refuses pods until it has made the namespace's ServiceAccount.
    await poll(() => client.api(SERVICE_ACCOUNTS, name).get('default'), Boolean, timeoutMs, signal);
    const pods = new TestPods(client, name, plan, timeoutMs, signal);
    await pods.copyPullSecret();
    const problems = await Promise.all([pods.findImageProblem(), pods.findNetworkProblems()]);
    return problems.flat().filter((problem) => problem !== undefined);
  } finally {
    await namespaces.delete(namespace);
  }
}
