import { isKubeError } from '@kimo/kube';
import { errorMessage } from '@kimo/primitives';
import { dnsLabel } from '@kimo/schema';
import type { Command } from 'commander';
import { type ClusterOptions, contextOption, kubeconfigOption, namespaceOption } from '../cluster/cluster-options';
import { openCluster } from '../cluster/open-cluster';
import { EXIT_CODES } from '../command-line/cli-error';
import { createInterruptSignal } from '../command-line/interrupt-signal';
import {
  durationOption,
  integerParser,
  type JsonOption,
  jsonOption,
  optionWithEnv,
  textParser,
} from '../command-line/options';
import { clearProgress, printJson, printMessage, printResult, showProgress } from '../command-line/output';
import {
  adminTokenOption,
  createGatewayClient,
  type GatewayOptions,
  tokenOption,
  urlOption,
} from '../gateway/gateway-options';
import { Canaries, DOCTOR_LABEL } from './canaries';
import { canaryChecks } from './canary-checks';
import { type CheckResult, checkResult, type CheckStatus, resultFromProblems } from './check-result';
import { checkControllers, checkCrds, checkDeployments, checkSets, checkTemplates } from './cluster-checks';
import { checkGatewayHealth, checkSignIn, checkUndeliveredEvents } from './gateway-checks';
import { checkAdapterIssues } from './health-issue-checks';
import type { Install } from './install';
import { checkNamespaces } from './namespace-check';
import { checkQuotas } from './quota-check';
import { checkRoutedInstances } from './router-check';
import { checkSolvers } from './solver-check';

export interface DoctorOptions extends ClusterOptions, GatewayOptions, JsonOption {
  readonly systemNamespace: string;
  readonly image: string;
  readonly probeImage?: string;
  readonly teams?: number;
  readonly canaries: boolean;
  readonly timeout: number;
}

const NAME_WIDTH = 16;
const DEFAULT_IMAGE = 'busybox';
// Alpine's BusyBox can ping without root, but has no httpd.
const DEFAULT_PROBE_IMAGE = 'alpine';

/** Collects the results of the checks, and prints each result as it arrives. */
class DoctorReport {
  readonly checks: CheckResult[] = [];

  constructor(
    private readonly quiet: boolean,
    readonly signal: AbortSignal,
  ) {}

  /** Returns false if the check has failed. */
  add(result: CheckResult): boolean {
    this.checks.push(result);
    clearProgress();
    const head = `${result.status.toUpperCase()}  ${result.name.padEnd(NAME_WIDTH)} `;
    if (!this.quiet) printResult(head + result.message.replaceAll('\n', `\n${' '.repeat(head.length)}`));
    return result.status !== 'fail';
  }

  /** Runs one check. A check that throws is reported as failed, so that the remaining checks still run. */
  async run(name: string, step: () => Promise<CheckResult | undefined>): Promise<boolean> {
    if (this.signal.aborted) return false;
    showProgress(`Checking: ${name}`);
    try {
      const result = await step();
      return result ? this.add(result) : true;
    } catch (error) {
      return !this.signal.aborted && this.add(checkResult(name, 'fail', errorMessage(error)));
    }
  }
}

async function runGatewayChecks(report: DoctorReport, gatewayOptions: GatewayOptions): Promise<void> {
  const health = await checkGatewayHealth(gatewayOptions);
  for (const each of health) report.add(each);
  if (health.some(({ name, status }) => name === 'nats' && status === 'pass'))
    await report.run('storage', async () => {
      for (const each of await checkAdapterIssues(gatewayOptions)) report.add(each);
      return undefined;
    });
  if (health.some(({ status }) => status !== 'pass')) return;
  await report.run('sign-in', () => checkSignIn(gatewayOptions));
  await report.run('events', () => checkUndeliveredEvents(gatewayOptions));
}

async function runCanaryChecks(
  report: DoctorReport,
  install: Install,
  { image, probeImage, timeout }: DoctorOptions,
): Promise<void> {
  // A cluster that needs another --image may be unable to pull the default probe image too.
  const images = { server: image, probe: probeImage ?? (image === DEFAULT_IMAGE ? DEFAULT_PROBE_IMAGE : image) };
  const canaries = new Canaries(install, timeout, report.signal);
  await report.run('canary', async () => {
    for await (const each of canaryChecks(canaries, images)) report.add(each);
    return undefined;
  });
  if (report.signal.aborted) printMessage('Removing the canaries. Press Ctrl-C again to leave them.');
  const remaining = await canaries.cleanUp();
  const advice = `kubectl -n ${install.namespace} delete cinst,pod,netpol,ctpl,cset -l ${DOCTOR_LABEL}`;
  report.add(
    resultFromProblems(
      'clean-up',
      'fail',
      remaining.length > 0 ? [`still there: ${remaining.join(', ')}`, advice] : [],
      'the canaries are gone',
    ),
  );
}

async function runAllChecks(
  report: DoctorReport,
  install: Install,
  server: string,
  options: DoctorOptions,
): Promise<void> {
  const { client } = install;
  const isReachable = await report.run('cluster', async () => {
    const { gitVersion } = await client
      .json<{ gitVersion: string }>({ method: 'GET', path: '/version' })
      .catch((error: unknown) => {
        if (isKubeError(error, 0)) process.exitCode = EXIT_CODES.unavailable;
        throw error;
      });
    return checkResult('cluster', 'pass', `Kubernetes ${gitVersion} at ${server}`);
  });
  const hasCrds = isReachable && (await report.run('crds', () => checkCrds(install)));
  const hasControllers =
    isReachable && (await report.run('controllers', () => checkControllers(install, report.signal)));
  if (isReachable) await report.run('deployments', () => checkDeployments(install));
  if (!report.signal.aborted) await runGatewayChecks(report, options);
  if (isReachable) {
    await report.run('templates', () => checkTemplates(install, report.signal));
    await report.run('sets', () => checkSets(install));
    await report.run('router', () => checkRoutedInstances(install));
    await report.run('solvers', () => checkSolvers(install));
    await report.run('namespaces', () => checkNamespaces(install));
    await report.run('quotas', () => checkQuotas(install, options.teams));
  }
  if (report.signal.aborted) return;
  if (options.canaries && hasCrds && hasControllers) await runCanaryChecks(report, install, options);
  else
    report.add(
      checkResult(
        'canary',
        'skip',
        options.canaries ? 'it needs the CRDs and the controllers' : 'turned off with --no-canaries',
      ),
    );
}

/** Prints the result of each check, and sets the exit code. */
export async function runDoctor(options: DoctorOptions): Promise<void> {
  const { namespace, systemNamespace, url, json = false } = options;
  // An invalid URL is a usage error, so it is refused before any check runs.
  if (url) createGatewayClient(url);
  const { client, server } = openCluster(options);
  const report = new DoctorReport(json, createInterruptSignal());
  await runAllChecks(report, { client, namespace, systemNamespace }, server, options).finally(() => client.close());
  clearProgress();
  const { checks, signal } = report;
  const total = (wanted: CheckStatus): number => checks.filter(({ status }) => status === wanted).length;
  if (json) printJson({ healthy: total('fail') === 0 && !signal.aborted, checks });
  else
    printResult(
      `\n${signal.aborted ? 'Interrupted: ' : ''}${total('pass')} passed, ${total('warn')} warned, ${total('fail')} failed, ${total('skip')} skipped.`,
    );
  if (signal.aborted) process.exitCode = EXIT_CODES.interrupted;
  else if (total('fail') > 0) process.exitCode ??= EXIT_CODES.failed;
}

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check an install before the event, with canaries that try its addresses and its fence')
    .addOption(kubeconfigOption())
    .addOption(contextOption())
    .addOption(namespaceOption())
    .addOption(
      optionWithEnv('--system-namespace <name>', 'KIMO_SYSTEM_NAMESPACE', "the services' namespace")
        .argParser(textParser(dnsLabel))
        .default('kimo-system'),
    )
    .addOption(
      optionWithEnv(
        '--image <image>',
        'KIMO_DOCTOR_IMAGE',
        "the canaries' image, with busybox's sh, httpd and nc",
      ).default(DEFAULT_IMAGE),
    )
    .option(
      '--probe-image <image>',
      `the image of the canaries that try the fence, with a ping that needs no root (default: ${DEFAULT_PROBE_IMAGE}, or --image if that is set)`,
    )
    .option(
      '--teams <number>',
      'how many teams you expect, to compare with the ResourceQuotas',
      integerParser(1, 100_000),
    )
    .addOption(durationOption('--timeout <duration>', 'how long a canary may take to start', '2m'))
    .option('--no-canaries', 'only read: start nothing')
    .addOption(urlOption())
    .addOption(tokenOption())
    .addOption(adminTokenOption())
    .addOption(jsonOption())
    .action(runDoctor);
}
