import { EXCEPTION_PATTERN } from '@kimo/domain';
import { durationMs } from '@kimo/primitives';
import { duration, integer, type ValueType } from '@kimo/schema';
import { InvalidArgumentError, Option } from 'commander';

export interface JsonOption {
  readonly json?: boolean;
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as JSON');
}

/** An option that an environment variable can also set. As in the services, an empty variable counts as unset. */
export function optionWithEnv(flags: string, variable: string, description: string): Option {
  const option = new Option(flags, description);
  if (process.env[variable]?.trim()) return option.env(variable);
  option.description += ` (env: ${variable})`;
  return option;
}

export function textParser({ accepts, expected }: Pick<ValueType, 'accepts' | 'expected'>): (text: string) => string {
  return (text) => {
    if (!accepts(text)) throw new InvalidArgumentError(`It must be ${expected}.`);
    return text;
  };
}

export function integerParser(minimum: number, maximum: number): (text: string) => number {
  const type = integer(minimum, maximum);
  const digits = textParser({ ...type, accepts: (text) => /^\d+$/.test(String(text)) && type.accepts(Number(text)) });
  return (text) => Number(digits(text));
}

// This stays well below the 24 days at which a Node timer overflows.
const LONGEST_WAIT = '24h';

/** An option that takes a duration such as 5m, and parses it to milliseconds. */
export function durationOption(flags: string, description: string, fallback?: string): Option {
  const option = new Option(flags, description).argParser((text) => {
    const ms = durationMs(textParser(duration)(text));
    if (ms > durationMs(LONGEST_WAIT)) throw new InvalidArgumentError(`It must be at most ${LONGEST_WAIT}.`);
    return ms;
  });
  return fallback ? option.default(durationMs(fallback), fallback) : option;
}

export function collectRepeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** Parses a comma-separated list of security exceptions. The option may be repeated. */
export function parseExceptionList(text: string, earlier: readonly string[] = []): string[] {
  const names = text.split(',').flatMap((name) => name.trim() || []);
  const bad = names.find((name) => !EXCEPTION_PATTERN.test(name));
  if (bad) throw new InvalidArgumentError(`${bad} is not an exception such as root or capability:SYS_PTRACE.`);
  return [...earlier, ...names];
}
