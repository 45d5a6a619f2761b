import type { Security } from '@kimo/crd';
import { containerUser, hasDockerProfile } from '@kimo/domain';

export type ContainerUser = Pick<Security, 'runAsUser' | 'runAsGroup'>;

/** The user of a container that leaves the docker profile: root, or else the image's user, or else KIMO's default. */
function userFor(isRoot: boolean, current: Security, imageUser: ContainerUser): ContainerUser {
  if (isRoot) return { runAsUser: 0 };
  if (current.runAsUser) return {};
  return imageUser.runAsUser ? imageUser : { runAsUser: containerUser().user };
}

/**
 * The fields that, laid over `current`, leave a container with exactly these exceptions. They are what a trial runs
 * with and what the author is told to write.
 */
export function securityFor(exceptions: readonly string[], current: Security, imageUser: ContainerUser): Security {
  const has = (name: string): boolean => exceptions.includes(name);
  // A field that is on has to be turned off. Any other is left out.
  const flag = (name: string, now?: boolean): boolean | undefined => has(name) || (now ? false : undefined);
  const capabilities = exceptions.flatMap((name) => /^capability:(.*)/.exec(name)?.[1] ?? []);
  const hardened: Security = {
    profile: hasDockerProfile(current) ? 'hardened' : undefined,
    ...userFor(has('root'), current, imageUser),
    writableRoot: flag('writableRoot', current.writableRoot),
    allowPrivilegeEscalation: flag('privilegeEscalation', current.allowPrivilegeEscalation),
  };
  const security: Security = {
    ...(has('docker') ? {} : hardened),
    capabilities: capabilities.length > 0 || current.capabilities?.length ? capabilities : undefined,
    privileged: flag('privileged', current.privileged),
    unconfined: flag('unconfined', current.unconfined),
  };
  return Object.fromEntries(Object.entries(security).filter(([, value]) => value !== undefined));
}
