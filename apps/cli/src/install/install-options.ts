import { InvalidArgumentError } from 'commander';

// KIMO_TLS_SECRET is the name of a Secret, and no secret itself.
const SECRET_SETTING = /^(?!KIMO_TLS_SECRET$).*_(SECRET|TOKEN|PASSWORD)$/;
const FIXED_BY_MANIFESTS = ['KIMO_NAMESPACE', 'KIMO_SYSTEM_NAMESPACE'];
const DOMAIN = /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** Parses one NAME=VALUE of the repeatable --set. */
export function parseSetting(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, value = ''] = /^(KIMO_[A-Z0-9_]+)=(.*)$/.exec(text.trim()) ?? [];
  if (!name)
    throw new InvalidArgumentError('It must be a setting and its value, such as KIMO_MAX_INSTANCES_PER_TEAM=5.');
  if (SECRET_SETTING.test(name))
    throw new InvalidArgumentError("Settings are kept in a ConfigMap. Put a secret in its service's Secret instead.");
  if (FIXED_BY_MANIFESTS.includes(name))
    throw new InvalidArgumentError('The manifests fix the names of the namespaces.');
  return { ...earlier, [name]: value };
}

export function parseDomain(text: string): string {
  const domain = text.trim().toLowerCase().replace(/\.$/, '');
  if (!DOMAIN.test(domain))
    throw new InvalidArgumentError('It must be a DNS name with no scheme, port or wildcard, such as ctf.example.');
  return domain;
}
