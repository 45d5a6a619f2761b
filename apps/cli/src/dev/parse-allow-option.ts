import { DOCKER_CAPABILITIES } from '@kimo/domain';
import { InvalidArgumentError, Option } from 'commander';
import { parseExceptionList } from '../command-line/options';

/** Every capability in capabilities(7). */
const LINUX_CAPABILITIES = [
  ...DOCKER_CAPABILITIES,
  ...['AUDIT_CONTROL', 'AUDIT_READ', 'BLOCK_SUSPEND', 'BPF', 'CHECKPOINT_RESTORE', 'DAC_READ_SEARCH', 'IPC_LOCK'],
  ...['IPC_OWNER', 'LEASE', 'LINUX_IMMUTABLE', 'MAC_ADMIN', 'MAC_OVERRIDE', 'NET_ADMIN', 'NET_BROADCAST', 'NET_RAW'],
  ...['PERFMON', 'SYS_ADMIN', 'SYS_BOOT', 'SYS_MODULE', 'SYS_NICE', 'SYS_PACCT', 'SYS_PTRACE', 'SYS_RAWIO'],
  ...['SYS_RESOURCE', 'SYS_TIME', 'SYS_TTY_CONFIG', 'SYSLOG', 'WAKE_ALARM'],
];

/** Parses the exceptions of `--allow`, which also takes a capability by its name alone, such as SYS_ADMIN. */
export function parseAllowOption(text: string, earlier?: string[]): string[] {
  const exceptions = parseExceptionList(text.replace(/(^|,)\s*(?=[A-Z])/g, '$1capability:'), earlier);
  const unknown = exceptions
    .flatMap((name) => /^capability:(.*)/.exec(name)?.[1] ?? [])
    .find((name) => !LINUX_CAPABILITIES.includes(name));
  if (unknown) throw new InvalidArgumentError(`Linux has no capability ${unknown}. Check its spelling.`);
  return exceptions;
}

export function allowOption(): Option {
  return new Option(
    '--allow <exceptions>',
    'what a cluster that this command starts allows besides docker, such as privileged',
  ).argParser(parseAllowOption);
}
