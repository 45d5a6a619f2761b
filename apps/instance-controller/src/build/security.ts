import type { Security } from '@kimo/api';
import type { PodContainer, PodSpec } from './pod-types';

// `runAsNonRoot` alone refuses an image that runs as root or as a named user, which is nearly every one.
const DEFAULT_ID = 1000;
// Stock images change owners and drop to a user of their own as they start.
const ROOT_CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETUID', 'SETGID', 'KILL'];

export function podSecurity({ runAsUser = DEFAULT_ID, runAsGroup }: Security = {}): PodSpec['securityContext'] {
  return {
    runAsUser,
    runAsGroup: runAsGroup ?? (runAsUser === 0 ? 0 : DEFAULT_ID),
    runAsNonRoot: runAsUser !== 0,
    seccompProfile: { type: 'RuntimeDefault' },
    sysctls: [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '0' }],
  };
}

export function containerSecurity(security: Security = {}): PodContainer['securityContext'] {
  const { runAsUser, writableRoot, allowPrivilegeEscalation, capabilities = [], privileged } = security;
  const add = new Set([
    ...(runAsUser === 0 ? ROOT_CAPABILITIES : []),
    ...(allowPrivilegeEscalation ? ['SETUID', 'SETGID'] : []),
    ...capabilities,
  ]);
  return {
    runAsNonRoot: runAsUser !== 0,
    readOnlyRootFilesystem: !writableRoot,
    allowPrivilegeEscalation: Boolean(allowPrivilegeEscalation || privileged),
    privileged: privileged || undefined,
    capabilities: { drop: ['ALL'], add: add.size > 0 ? [...add] : undefined },
  };
}
