import { text } from 'node:stream/consumers';
import type { FlagReport } from '@kimo/contracts';
import type { Command } from 'commander';
import { CliError } from '../command-line/cli-error';
import { type JsonOption, jsonOption } from '../command-line/options';
import { printJson, printMessage, printResult } from '../command-line/output';
import { type GatewayClient, isRefusal } from '../gateway/gateway-client';
import { adminTokenOption, createGatewayClient, type GatewayOptions, urlOption } from '../gateway/gateway-options';
import { adviseAfterRevocation, formatFlagReport } from './format-flag-report';

type Action = 'lookup' | 'revoke';

const DESCRIPTIONS: Readonly<Record<Action, string>> = {
  lookup: 'say which teams were given a flag, for which challenge and when',
  revoke: 'make a flag incorrect for every team; this cannot be undone',
};

/** A pasted flag often has space or a line break around it, but a flag may also really begin or end with a space. */
async function requestReport(gateway: GatewayClient, action: Action, flag: string): Promise<FlagReport> {
  try {
    return await gateway.request<FlagReport>('POST', `/admin/flags/${action}`, { body: { flag } });
  } catch (error) {
    if (!isRefusal(error, 'not_found') || flag === flag.trim()) throw error;
    return requestReport(gateway, action, flag.trim());
  }
}

async function run(action: Action, argument: string, options: GatewayOptions & JsonOption): Promise<void> {
  const gateway = createGatewayClient(options.url, options.adminToken);
  if (!options.adminToken) throw new CliError('usage', 'set KIMO_ADMIN_TOKEN or --admin-token');
  const flag = argument === '-' ? (await text(process.stdin)).replace(/[\r\n]+$/, '') : argument;
  if (!flag.trim()) throw new CliError('usage', 'the flag is empty');
  const report = await requestReport(gateway, action, flag);
  if (options.json) printJson(report);
  else printResult(formatFlagReport(report));
  if (report.revokedAt) for (const advice of adviseAfterRevocation(report)) printMessage(advice);
}

export function addFlagsCommand(program: Command): void {
  const flags = program.command('flags').description('look up and revoke flags');
  for (const action of ['lookup', 'revoke'] as const)
    flags
      .command(action)
      .description(DESCRIPTIONS[action])
      .argument('<flag>', "the flag, or - to read it from standard input and keep it out of the shell's history")
      .addOption(urlOption())
      .addOption(adminTokenOption())
      .addOption(jsonOption())
      .action((flag: string, options: GatewayOptions & JsonOption) => run(action, flag, options));
}
