import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundleOf, type Service, type Stack } from '@kimo/stack';

interface Guard {
  readonly service: Service;
  /** The guard as it stands in the bundle, which may rename variables, and what takes its place. */
  readonly code: string;
  readonly without: string;
}

export const GUARDS = {
  quota: { service: 'gateway', code: 'entries.length >= quota', without: 'false' },
  'version-check': { service: 'gateway', code: 'resourceVersion: metadata.resourceVersion', without: '' },
  cap: { service: 'instance-controller', code: '!holdsSlot(template, instance)', without: 'false' },
  finalizer: { service: 'instance-controller', code: '&& this.outbox.isFlushed(instance)', without: '' },
  order: { service: 'backend-adapter', code: '.done >= event.data.sequence - 1', without: '.done >= 0' },
} as const satisfies Record<string, Guard>;

export type GuardName = keyof typeof GUARDS;

/** The text of a service's bundle, less one guard. */
export function bundleWithout(name: GuardName): string {
  const { service, code, without } = GUARDS[name];
  const parts = readFileSync(bundleOf(service), 'utf8').split(code);
  if (parts.length !== 2) throw new Error(`The ${service} has \`${code}\` ${parts.length - 1} times, not once.`);
  return parts.join(without);
}

/** Restarts a service from a temporary copy of its bundle that lacks one guard. */
export async function removeGuard(stack: Stack, name: GuardName): Promise<void> {
  const bundle = join(mkdtempSync(join(stack.dir, 'mutant-')), 'main.mjs');
  writeFileSync(bundle, bundleWithout(name));
  const replicas = stack.replicas(GUARDS[name].service);
  await Promise.all(replicas.map((replica) => Object.assign(replica, { bundle }).restart()));
}
