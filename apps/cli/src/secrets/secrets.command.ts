import type { Command } from 'commander';
import { stringify } from 'yaml';
import { newSecretManifests } from './new-secrets';

function printSecrets(): void {
  process.stdout.write(
    newSecretManifests()
      .map((secret) => stringify(secret))
      .join('---\n'),
  );
}

export function addSecretsCommand(program: Command): void {
  program
    .command('secrets')
    .description('Print the Secrets that an install needs, with new random values: kimo secrets | kubectl create -f -')
    .action(printSecrets);
}
