import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '@kimo/cluster';
import { CIDR_HINT, EXPOSURES, isCidr } from '@kimo/domain';
import { InvalidArgumentError } from 'commander';
import { parseExceptionList } from '../command-line/options';

// KIMO_TLS_SECRET is the name of a Secret, and no secret itself.
const SECRET_SETTING = /^(?!KIMO_TLS_SECRET$).*_(SECRET|TOKEN|PASSWORD)$/;
const FIXED_BY_MANIFESTS = ['KIMO_NAMESPACE', 'KIMO_SYSTEM_NAMESPACE'];
const DOMAIN = /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** The services declare their own settings. A test keeps this page, which the package includes, complete. */
function isKnownSetting(name: string): boolean {
  return readFileSync(join(packageRoot(), 'docs/organisers/configuration.md'), 'utf8').includes(`\`${name}\``);
}

/** Checks the settings that shape the overlay. A service checks any other when it starts, before it replaces a pod. */
function assertValidValue(name: string, value: string): void {
  if (name === 'KIMO_ALLOWED_EXCEPTIONS') parseExceptionList(value);
  if (name === 'KIMO_EXPOSURE' && !EXPOSURES.some((exposure) => exposure === value))
    throw new InvalidArgumentError(`The exposure must be one of ${EXPOSURES.join(', ')}.`);
  if (name === 'KIMO_CLUSTER_CIDRS' && !value.split(',').every((cidr) => isCidr(cidr.trim())))
    throw new InvalidArgumentError(`Each item must be ${CIDR_HINT}.`);
}

/** Parses one NAME=VALUE of the repeatable --set. */
export function parseSetting(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, value = ''] = /^(KIMO_[A-Z0-9_]+)=(.*)$/.exec(text.trim()) ?? [];
  if (!name)
    throw new InvalidArgumentError('It must be a setting and its value, such as KIMO_MAX_INSTANCES_PER_TEAM=5.');
  if (SECRET_SETTING.test(name))
    throw new InvalidArgumentError("Settings are kept in a ConfigMap. Put a secret in its service's Secret instead.");
  if (FIXED_BY_MANIFESTS.includes(name))
    throw new InvalidArgumentError('The manifests fix the names of the namespaces.');
  if (value && !isKnownSetting(name)) throw new InvalidArgumentError(`No service has a setting ${name}.`);
  if (value) assertValidValue(name, value);
  return { ...earlier, [name]: value };
}

export function parseDomain(text: string): string {
  const domain = text.trim().toLowerCase().replace(/\.$/, '');
  if (!DOMAIN.test(domain))
    throw new InvalidArgumentError('It must be a DNS name with no scheme, port or wildcard, such as ctf.example.');
  return domain;
}
