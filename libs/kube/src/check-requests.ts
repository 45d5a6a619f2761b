// A request for a check is a counter in a Lease. An annotation on the template would need the right to edit templates,
// with which the gateway could have any Secret mounted into a pod.
import { type ChallengeTemplate, TEMPLATE_KIND } from '@kimo/crd';
import { childName, ownerReference } from '@kimo/domain';
import { isKubeError } from './errors';
import type { ResourceClient } from './resource-client';
import type { Lease } from './resources';

/** The label of the Leases that count requests. Its value is the template's name. */
export const CHECK_REQUESTS_LABEL = 'kimo.io/check-requests';
const COUNT_ANNOTATION = 'kimo.io/request-count';

export function checkRequestsName(template: ChallengeTemplate): string {
  return childName(template, 'check-requests');
}

export function checkRequestCount(lease: Lease | undefined): number {
  const count = Number(lease?.metadata.annotations?.[COUNT_ANNOTATION]);
  return Number.isSafeInteger(count) && count > 0 ? count : 0;
}

/**
 * Asks for a new check, and returns the request's number. The request is answered once the template's
 * `status.check.requestCount` has reached that number.
 */
export async function requestCheck(leases: ResourceClient<Lease>, template: ChallengeTemplate): Promise<number> {
  const name = checkRequestsName(template);
  for (;;) {
    const lease = await leases.get(name);
    // The status remembers the count even if the Lease was deleted.
    const count = Math.max(checkRequestCount(lease), template.status?.check?.requestCount ?? 0) + 1;
    const annotations = { [COUNT_ANNOTATION]: String(count) };
    const labels = { [CHECK_REQUESTS_LABEL]: template.metadata.name };
    // Blocking the owner's deletion would take the right to update the template's finalizers.
    const ownerReferences = [{ ...ownerReference(TEMPLATE_KIND, template), blockOwnerDeletion: false }];
    try {
      if (lease) await leases.patch(lease, { metadata: { annotations } });
      else await leases.create({ metadata: { name, labels, annotations, ownerReferences } });
      return count;
    } catch (error) {
      if (!isKubeError(error, 409)) throw error;
    }
  }
}
