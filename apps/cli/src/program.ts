import { messageOf } from '@kimo/api';
import { type Command, CommanderError } from 'commander';
import { CliError, EXIT } from './exit';

function throwOnExit(command: Command): void {
  command.exitOverride().commands.forEach(throwOnExit);
}

/** Runs the command that the arguments name, and turns what it throws into a message and an exit code. */
export async function runProgram(program: Command): Promise<void> {
  throwOnExit(program);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) process.stderr.write(`kimo: ${messageOf(error)}\n`);
    if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT.usage;
    else process.exitCode = EXIT[error instanceof CliError ? error.code : 'failed'];
  }
}
