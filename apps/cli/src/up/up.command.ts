import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { freePort, MAX_NODES, waitFor, whyNoRealNodes } from '@kimo/cluster';
import { EnvReader } from '@kimo/service';
import {
  applyManifests,
  exampleManifests,
  formatStartupBanner,
  playerToken,
  type Stack,
  type StackOptions,
  startStack,
} from '@kimo/stack';
import { CliError } from '../command-line/cli-error';
import { createInterruptSignal } from '../command-line/interrupt-signal';
import { formatEnvFile } from './env-file';

interface UpOptions {
  readonly kubeconfig?: string;
  readonly ingress?: boolean;
  readonly nodes?: number;
  readonly examples: boolean;
}

export const STATE_DIR = '.kimo';
const RESTART_DELAY_MS = 1_000;

const printLine = (line: string): void => void process.stdout.write(`${line}\n`);

function nodeCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_NODES) {
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_NODES}.`);
  }
  return Number(text);
}

export function addUpCommand(program: Command): void {
  program
    .command('up')
    .description('Run KIMO and its examples on this machine until Ctrl-C. KIMO_* variables reach the services.')
    .option('--kubeconfig <file>', 'use this cluster instead of the embedded one')
    .option('--ingress', 'give the embedded cluster Traefik and CoreDNS')
    .option('--no-examples', 'start empty, as kimo restore needs')
    .addOption(
      new Option('--nodes <count>', 'give the embedded cluster this many nodes (default: 1)')
        .argParser(nodeCount)
        .conflicts('kubeconfig'),
    )
    .action(up);
}

async function up(options: UpOptions): Promise<void> {
  const signal = createInterruptSignal();
  const interrupted = once(signal, 'abort').then(() => printLine('Stopping'));
  let stack: Stack | undefined;
  try {
    stack = await startStack({ ...(await stackOptions(options)), signal });
    if (options.examples) await applyExamples(stack, options, signal);
    restartCrashedServices(stack, signal);
    await writeEnvFilesAndPrintBanner(stack);
    await interrupted;
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await stack?.stop();
  }
}

async function stackOptions({ kubeconfig, ingress, nodes }: UpOptions): Promise<StackOptions> {
  if (kubeconfig !== undefined && !existsSync(kubeconfig)) {
    throw new CliError('usage', `--kubeconfig must name a file, and there is no ${kubeconfig}`);
  }
  const obstacle = kubeconfig === undefined && whyNoRealNodes();
  if (obstacle) throw new CliError('failed', obstacle);
  const env = new EnvReader(process.env);
  const gateway = env.port('KIMO_PORT') ?? (await freePort(8080));
  return {
    ...(kubeconfig === undefined ? { nodes: 'real' } : { kubeconfig }),
    dir: STATE_DIR,
    env: {
      // Most challenges are written for Docker, and the embedded cluster is for trying them.
      ...(kubeconfig === undefined && { KIMO_ALLOWED_EXCEPTIONS: 'docker' }),
      ...Object.fromEntries(Object.entries(process.env).filter(([name, value]) => name.startsWith('KIMO_') && value)),
    },
    ports: { gateway, 'backend-adapter': gateway === 8081 ? undefined : await freePort(8081) },
    cluster: { fastDisk: true, ingress, nodeCount: nodes },
    onProgress: printLine,
  };
}

async function applyExamples(stack: Stack, { kubeconfig }: UpOptions, signal: AbortSignal): Promise<void> {
  const { client, namespace, secrets } = stack;
  const embedded = kubeconfig === undefined;
  await applyManifests(client, exampleManifests({ namespace, embedded }));
  const headers = { authorization: `Bearer ${secrets.adminToken}` };
  for (const name of ['demo-web', 'demo-tcp']) {
    const isReady = async (): Promise<boolean | undefined> => {
      const response = await fetch(`${stack.gatewayUrl()}/api/v1/templates/${name}`, { headers });
      return ((await response.json()) as { ready?: boolean }).ready;
    };
    await waitFor(`the example ${name}`, isReady, { signal });
  }
}

/** Restarts each service that crashes, as a Deployment would. */
function restartCrashedServices(stack: Stack, stopping: AbortSignal): void {
  for (const replica of stack.replicas()) {
    replica.onCrash = () => {
      printLine(`${replica.service} has ended, and will be started again. Its log is in ${STATE_DIR}/log.`);
      setTimeout(() => stopping.aborted || replica.launch(), RESTART_DELAY_MS).unref();
    };
  }
}

async function writeEnvFilesAndPrintBanner(stack: Stack): Promise<void> {
  const { adminToken, jwtSecret } = stack.secrets;
  const takesJwts = (new EnvReader(process.env).text('KIMO_BACKEND') ?? 'generic') === 'generic';
  const token = takesJwts ? await playerToken(jwtSecret, { team: 'demo', player: 'demo' }) : undefined;
  const variables = {
    KIMO_URL: stack.gatewayUrl(),
    KIMO_ADAPTER_URL: stack.adapterUrl(),
    KIMO_NAMESPACE: stack.namespace,
    KIMO_TOKEN: token ?? '',
    KIMO_ADMIN_TOKEN: adminToken,
    KIMO_JWT_SECRET: takesJwts ? jwtSecret : '',
    KIMO_NODE_DIR: stack.cluster.nodeDir ?? '',
    KUBECONFIG: stack.cluster.kubeconfig,
    PATH: stack.cluster.path,
  };
  await writeFile(join(stack.dir, 'env.json'), JSON.stringify(variables), { mode: 0o600 });
  // Scripts wait for this file, so it is renamed into place only when it is complete.
  const file = join(stack.dir, 'env');
  await writeFile(`${file}.new`, formatEnvFile(variables), { mode: 0o600 });
  await rename(`${file}.new`, file);
  printLine(`\n${formatStartupBanner({ url: stack.gatewayUrl(), playerToken: token, adminToken })}`);
  printLine(`For kubectl and kimo in another shell: . ${STATE_DIR}/env`);
  printLine(`Logs are in ${STATE_DIR}/log. Ctrl-C stops and removes everything.`);
}
