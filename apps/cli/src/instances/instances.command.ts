import { type InstanceView, selectTeam } from '@kimo/contracts';
import { PHASES } from '@kimo/crd';
import { hasStarted } from '@kimo/domain';
import { errorMessage, formatDuration } from '@kimo/primitives';
import { duration, ownerId, resourceName } from '@kimo/schema';
import { type Command, Option } from 'commander';
import { CliError, EXIT_CODES } from '../command-line/cli-error';
import { durationOption, type JsonOption, jsonOption, textParser } from '../command-line/options';
import { clearProgress, printJson, printMessage, printResult, showProgress } from '../command-line/output';
import { type GatewayClient, GatewayError, isRefusal, isStarting } from '../gateway/gateway-client';
import {
  adminTokenOption,
  createGatewayClient,
  type GatewayOptions,
  tokenOption,
  urlOption,
} from '../gateway/gateway-options';
import { formatInstanceState, formatInstanceTable } from './format-instances';
import { addLogsCommand } from './logs.command';
import { addShellCommand } from './shell.command';

interface Options extends GatewayOptions, JsonOption {
  readonly admin?: boolean;
  readonly team?: string;
  readonly player?: string;
  readonly preview?: boolean;
  readonly template?: string;
  readonly phase?: string;
  readonly outdated?: boolean;
  readonly ttl?: string;
}

interface WaitOptions extends Options {
  readonly wait: boolean;
  readonly timeout: number;
}

// Each long poll is short, so that the progress line stays current.
const LONG_POLL_MS = 2_000;

/** Uses the player's token, unless the options ask for something that only an admin may do. */
function chooseToken({ token, adminToken, admin, team, player, preview, ttl }: Options): string | undefined {
  if (admin) return adminToken;
  return (team ?? player ?? preview ?? ttl) ? (adminToken ?? token) : (token ?? adminToken);
}

/** To a player's token, the instances of other teams and of `kimo dev` do not exist. */
function rethrowWithAdminAdvice(error: unknown, options: Options): never {
  if (!isRefusal(error, 'not_found') || !options.adminToken || chooseToken(options) === options.adminToken) throw error;
  const advice = "If it is another team's instance, or kimo dev started it, pass --admin.";
  throw new GatewayError(404, 'not_found', `${error.message}. ${advice}`);
}

function gatewayClientFor(options: Options): GatewayClient {
  const { url, admin } = options;
  const chosenToken = chooseToken(options);
  const gateway = createGatewayClient(url, chosenToken);
  if (!chosenToken)
    throw new CliError(
      'usage',
      admin ? 'set KIMO_ADMIN_TOKEN or --admin-token' : 'set KIMO_TOKEN or KIMO_ADMIN_TOKEN, or pass --token',
    );
  return gateway;
}

function printInstance(instance: InstanceView, { json }: JsonOption): void {
  clearProgress();
  if (json) printJson(instance);
  else printResult(formatInstanceTable([instance], Date.now()));
}

async function list(options: Options): Promise<void> {
  const { template, phase, team, outdated, json } = options;
  const all = await gatewayClientFor(options).listInstances({
    challenge: template,
    status: phase,
    outdated: outdated ? 'true' : undefined,
  });
  const items = team === undefined ? all : selectTeam(all, team);
  if (json) printJson({ items });
  else if (items.length > 0) printResult(formatInstanceTable(items, Date.now()));
  else
    printMessage(
      `No instances.${options.token && !options.admin && !team ? " With --admin you see every team's." : ''}`,
    );
}

async function start(template: string, options: WaitOptions): Promise<void> {
  const { team, player, preview } = options;
  const gateway = gatewayClientFor(options);
  const accepted = await gateway.startInstance({ template, team, player, preview }, () =>
    showProgress('Solving the proof of work'),
  );
  await waitAndPrintInstance(gateway, accepted, options);
}

async function reset(name: string, options: WaitOptions): Promise<void> {
  const gateway = gatewayClientFor(options);
  const accepted = await gateway.resetInstance(name).catch((error: unknown) => rethrowWithAdminAdvice(error, options));
  await waitAndPrintInstance(gateway, accepted, options);
}

async function waitAndPrintInstance(
  gateway: GatewayClient,
  accepted: InstanceView,
  options: WaitOptions,
): Promise<void> {
  const { wait, timeout } = options;
  const deadline = Date.now() + timeout;
  let instance = accepted;
  while (wait && isStarting(instance) && Date.now() < deadline) {
    showProgress(`${instance.name}: ${formatInstanceState(instance)}`);
    instance = await gateway.getInstance(instance.name, { waitMs: LONG_POLL_MS });
  }
  printInstance(instance, options);
  if (hasStarted(instance.phase) || (!wait && isStarting(instance))) return;
  const outcome = isStarting(instance)
    ? `is still ${instance.phase} after ${formatDuration(timeout)}, and goes on trying`
    : 'did not start';
  printMessage(`kimo: ${instance.name} ${outcome}. ${instance.message ?? ''}`);
  process.exitCode = EXIT_CODES.failed;
}

async function stop(names: string[], options: Options): Promise<void> {
  const gateway = gatewayClientFor(options);
  const [stopped, missing]: [string[], string[]] = [[], []];
  for (const name of names) {
    try {
      await gateway.stopInstance(name).catch((error: unknown) => rethrowWithAdminAdvice(error, options));
      stopped.push(name);
      if (!options.json) printResult(`Stopped ${name}.`);
    } catch (error) {
      if (!isRefusal(error, 'not_found')) throw error;
      missing.push(name);
      printMessage(`kimo: ${name}: ${errorMessage(error)}`);
      process.exitCode = EXIT_CODES.failed;
    }
  }
  if (options.json) printJson({ stopped, missing });
}

async function extend(name: string, options: Options): Promise<void> {
  const extended = await gatewayClientFor(options)
    .extendInstance(name, options.ttl)
    .catch((error: unknown) => rethrowWithAdminAdvice(error, options));
  printInstance(extended, options);
}

export function addInstancesCommand(program: Command): void {
  const instances = program
    .command('instances')
    .description('list, start, stop, extend and reset instances, and look inside them');
  instances
    .command('list')
    .description("list your team's instances, or with --admin every team's")
    .option('--template <name>', 'only those of this template')
    .option('--team <id-or-name>', "only this team's (admin)")
    .addOption(new Option('--phase <phase>', 'only those in this phase').choices(PHASES))
    .option('--outdated', 'only those that started before the last edit of their template')
    .action(list);
  instances
    .command('start')
    .description('start an instance, and wait until it runs')
    .argument('<template>', 'the challenge', textParser(resourceName))
    .option('--team <id>', 'for this team, under its quota (admin)', textParser(ownerId))
    .option('--player <id>', 'for this player (admin)', textParser(ownerId))
    .option('--preview', 'a trial run, also of a closed template (admin)')
    .option('--no-wait', 'answer as soon as it is accepted')
    .addOption(durationOption('--timeout <duration>', 'how long to wait', '5m'))
    .action(start);
  instances.command('stop').description('stop instances').argument('<name...>', 'the instances').action(stop);
  instances
    .command('extend')
    .description('give an instance another ttl from now')
    .argument('<name>', 'the instance')
    .option('--ttl <duration>', 'this long from now, even past maxLifetime (admin)', textParser(duration))
    .action(extend);
  instances
    .command('reset')
    .description("replace an instance's pods with new ones of the newest revision, and wait until it runs")
    .argument('<name>', 'the instance')
    .option('--no-wait', 'answer as soon as it is accepted')
    .addOption(durationOption('--timeout <duration>', 'how long to wait', '5m'))
    .action(reset);
  for (const command of instances.commands) {
    command.option('--admin', "use the organisers' token");
    for (const option of [urlOption(), tokenOption(), adminTokenOption(), jsonOption()]) command.addOption(option);
  }
  addLogsCommand(instances);
  addShellCommand(instances);
}
