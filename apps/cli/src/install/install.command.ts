import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DEFAULT_HELPER_IMAGE, IMAGE_NAME } from '@kimo/domain';
import { isKubeError, type KubeClient, NAMESPACES, SECRETS, secretValue } from '@kimo/kube';
import { errorMessage } from '@kimo/primitives';
import { dnsLabel, resourceName } from '@kimo/schema';
import { type Command, Option } from 'commander';
import { type ClusterOptions, contextOption, kubeconfigOption } from '../cluster/cluster-options';
import { openCluster } from '../cluster/open-cluster';
import { CliError } from '../command-line/cli-error';
import { createInterruptSignal } from '../command-line/interrupt-signal';
import { durationOption, textParser } from '../command-line/options';
import { printMessage, printResult } from '../command-line/output';
import { runDoctor } from '../doctor/doctor.command';
import { newSecretManifests } from '../secrets/new-secrets';
import { CHALLENGE_NAMESPACE, type ClusterFacts, readClusterFacts, SYSTEM_NAMESPACE } from './cluster-facts';
import { parseDomain, parseSetting } from './option-parsers';
import { type InstallChoices, type InstallPlan, planInstall } from './install-plan';
import { Kubectl } from './kubectl';
import { listNextSteps } from './next-steps';
import { writeOverlay } from './overlay';
import { findPlanProblems } from './plan-problems';
import { findProblemsWithTestPods } from './test-pods';
import { waitForRollout } from './wait-for-rollout';

interface Options extends InstallChoices, Omit<ClusterOptions, 'namespace'> {
  readonly output?: string;
  readonly testPods: boolean;
  readonly timeout: number;
}

// These components only add objects, so a later run that does not name them leaves them in place.
const EXTRA_COMPONENTS = ['autoscaling', 'host-network-router', 'prometheus'];
const CANARY_TIMEOUT_MS = 120_000;

function failOnProblems(problems: readonly string[]): void {
  if (problems.length > 0) throw new CliError('failed', ['nothing was changed.', ...problems].join('\n'));
}

/** The manifests hold CRDs, ClusterRoles and admission policies, so an install that lacks a right would stop halfway. */
async function isClusterAdmin(client: KubeClient): Promise<boolean> {
  const { status } = await client.json<{ status: { allowed: boolean } }>({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: { spec: { resourceAttributes: { verb: '*', group: '*', resource: '*' } } },
  });
  return status.allowed;
}

async function inspectCluster(client: KubeClient, server: string, options: Options): Promise<ClusterFacts> {
  const [isAdmin, facts] = await Promise.allSettled([isClusterAdmin(client), readClusterFacts(client)]);
  if (!options.output && isAdmin.status === 'fulfilled' && !isAdmin.value)
    failOnProblems([`An install needs the role cluster-admin, and this user of ${server} does not have it.`]);
  if (facts.status === 'fulfilled') return facts.value;
  throw new CliError(
    isKubeError(facts.reason, 401, 403) ? 'failed' : 'unavailable',
    `${server}: ${errorMessage(facts.reason)}`,
  );
}

async function createMissingSecrets(client: KubeClient, facts: ClusterFacts): Promise<void> {
  const missing = newSecretManifests().filter(({ metadata }) => !facts.secretNames.includes(metadata.name));
  const namespaces = client.api(NAMESPACES);
  if (!(await namespaces.get(SYSTEM_NAMESPACE))) await namespaces.create({ metadata: { name: SYSTEM_NAMESPACE } });
  for (const secret of missing) await client.api(SECRETS, SYSTEM_NAMESPACE).create(secret);
  if (missing.length > 0) printMessage(`Made the Secrets ${missing.map(({ metadata }) => metadata.name).join(', ')}.`);
}

async function applyPlan(kubectl: Kubectl, plan: InstallPlan): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), 'kimo-install-'));
  try {
    writeOverlay(dir, plan);
    await kubectl.apply(dir);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

async function runDoctorOn(client: KubeClient, kubectl: Kubectl, plan: InstallPlan, options: Options): Promise<void> {
  const secret = await client.api(SECRETS, SYSTEM_NAMESPACE).get('backend-adapter');
  await kubectl.withGatewayUrl((url) =>
    runDoctor({
      kubeconfig: options.kubeconfig,
      context: options.context,
      namespace: CHALLENGE_NAMESPACE,
      systemNamespace: SYSTEM_NAMESPACE,
      url,
      adminToken: secretValue(secret, 'KIMO_ADMIN_TOKEN'),
      image: plan.settings.KIMO_HELPER_IMAGE ?? DEFAULT_HELPER_IMAGE,
      canaries: options.testPods,
      timeout: CANARY_TIMEOUT_MS,
    }),
  );
}

function writeOverlayOnly(dir: string, plan: InstallPlan): void {
  writeOverlay(dir, plan);
  printResult(`Wrote ${dir}. It holds no Secret: kimo secrets prints those that a first install needs.`);
}

async function installOn(client: KubeClient, server: string, options: Options): Promise<void> {
  printMessage(`Checking the cluster at ${server}.`);
  const facts = await inspectCluster(client, server, options);
  const plan = planInstall(options, facts);
  failOnProblems(findPlanProblems(plan, facts, options));
  if (options.output) return writeOverlayOnly(options.output, plan);

  const kubectl = new Kubectl(options);
  await kubectl.assertInstalled();
  const signal = createInterruptSignal();
  printMessage(`${facts.existing ? 'Upgrading' : 'Installing'} KIMO on Kubernetes ${facts.version}.`);
  if (options.testPods) failOnProblems(await findProblemsWithTestPods(client, plan, options.timeout, signal));

  await createMissingSecrets(client, facts);
  await applyPlan(kubectl, plan);
  await waitForRollout(client, options.timeout, signal);
  printResult(`KIMO runs ${plan.image}. The doctor checks it now.\n`);
  await runDoctorOn(client, kubectl, plan, options);
  // A first install that did not finish has left objects behind, and its second run still needs these steps.
  if (!facts.existing?.isGatewayReady) printResult(['\nNext:', ...listNextSteps(plan, facts.secretNames)].join('\n- '));
}

async function install(options: Options): Promise<void> {
  if (options.output && !options.kubeconfig) {
    printMessage('No kubeconfig is named, so no cluster is checked, and nothing is filled in from one.');
    return writeOverlayOnly(options.output, planInstall(options, undefined));
  }
  const { client, server } = openCluster({ ...options, namespace: CHALLENGE_NAMESPACE });
  await installOn(client, server, options).finally(() => client.close());
}

export function addInstallCommand(program: Command): void {
  program
    .command('install')
    .description('check a cluster, then install or upgrade KIMO on it, and run the doctor')
    .requiredOption('--image <image>', 'the image that holds every service', textParser(IMAGE_NAME))
    .requiredOption('--domain <domain>', 'the domain under which instances get host names', parseDomain)
    .option('--set <name=value>', 'a setting; repeat for more; an empty value restores the default', parseSetting)
    .addOption(new Option('--component <name...>', 'more kustomize components').choices(EXTRA_COMPONENTS))
    .option('--gateway-host <host>', "the host name of the gateway's Ingress (default: kimo.<domain>)", parseDomain)
    .option('--ingress-class <name>', "the class of that Ingress (default: the cluster's)", textParser(resourceName))
    .option('--storage-class <name>', "the class of NATS's volumes (default: the cluster's)", textParser(resourceName))
    .option('--nats-image <image>', 'another image of NATS, such as that of a mirror', textParser(IMAGE_NAME))
    .option('--pull-secret <name>', `a Secret in ${SYSTEM_NAMESPACE} to pull the images with`, textParser(dnsLabel))
    .option('-o, --output <dir>', 'only write the kustomize overlay into this folder')
    .option('--no-test-pods', "start neither the pods that test the image and NetworkPolicy, nor the doctor's canaries")
    .addOption(durationOption('--timeout <duration>', 'how long the test pods and the rollout may each take', '10m'))
    .addOption(kubeconfigOption())
    .addOption(contextOption())
    .action(install);
}
