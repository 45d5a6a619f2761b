import type { Security } from '../resources/container';

export const EXCEPTION_PATTERN = /^(root|writableRoot|privilegeEscalation|privileged|capability:[A-Z][A-Z_]*)$/;

/** The exceptions that a container asks for, as KIMO_ALLOWED_EXCEPTIONS names them, each with its field. */
export function exceptionsOf(security: Security = {}): { name: string; field: keyof Security }[] {
  const asked: [unknown, string, keyof Security][] = [
    [security.runAsUser === 0, 'root', 'runAsUser'],
    [security.writableRoot, 'writableRoot', 'writableRoot'],
    [security.allowPrivilegeEscalation, 'privilegeEscalation', 'allowPrivilegeEscalation'],
    [security.privileged, 'privileged', 'privileged'],
    ...(security.capabilities ?? []).map((name): [true, string, 'capabilities'] => [
      true,
      `capability:${name}`,
      'capabilities',
    ]),
  ];
  return asked.filter(([wanted]) => wanted).map(([, name, field]) => ({ name, field }));
}
