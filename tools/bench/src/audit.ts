import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';

/** One request by a service of KIMO, accepted or not. */
export interface Call {
  readonly service: string;
  readonly verb: string;
  readonly resource: string;
  readonly name: string;
  readonly status: number;
}

interface AuditEvent {
  readonly stage: string;
  readonly verb: string;
  readonly user: { readonly username: string };
  readonly objectRef?: { resource?: string; subresource?: string; namespace?: string; name?: string };
  readonly responseStatus?: { readonly code: number };
}

export const isWrite = ({ verb }: Call): boolean => verb !== 'get' && verb !== 'list';

export function describeCall({ service, verb, resource, status }: Call): string {
  return `${service} ${verb} ${resource}${status >= 400 ? ` (${status})` : ''}`;
}

/** Leaves out what goes on whatever the load: watches, and the Leases by which replicas share their work. */
export function callsIn(log: string, systemNamespace: string): Call[] {
  const prefix = `system:serviceaccount:${systemNamespace}:`;
  // The last line may be half written.
  const lines = log.split('\n').slice(0, -1);
  return lines.flatMap((line) => {
    const { stage, verb, user, objectRef = {}, responseStatus } = JSON.parse(line) as AuditEvent;
    const { resource, subresource, namespace, name = '' } = objectRef;
    if (stage !== 'ResponseComplete' || verb === 'watch' || !user.username.startsWith(prefix)) return [];
    if (resource === 'leases' && namespace === systemNamespace) return [];
    const service = user.username.slice(prefix.length);
    const status = responseStatus?.code ?? 0;
    return [{ service, verb, resource: [resource, subresource].filter(Boolean).join('/'), name, status }];
  });
}

/** Starts counting. The function that it gives tells the calls that the API server has logged since then. */
export function callMeter(auditLog: string, systemNamespace: string): () => Promise<Call[]> {
  const start = statSync(auditLog).size;
  return async () => callsIn(await text(createReadStream(auditLog, { start })), systemNamespace);
}
