import type { ChallengeInstance } from '@kimo/crd';
import { isShared } from './instance-state';
import { digestOf } from './names';
import type { ResolvedPort, RevisionSpec } from './revision-spec';

export const EXPOSURES = ['nodeport', 'ingress', 'gateway', 'router'] as const;
export type Exposure = (typeof EXPOSURES)[number];

/**
 * Whether players reach a port by host name or ticket, rather than at a NodePort. `forAllTeams` is true for a shared
 * instance, whose address is no secret, so that a ticket would only be in the way.
 */
export function isRouted(
  { protocol, direct }: Pick<ResolvedPort, 'protocol' | 'direct'>,
  exposure: Exposure,
  forAllTeams: boolean,
): boolean {
  switch (protocol) {
    case 'tls':
      return true;
    case 'http':
      return !direct && exposure !== 'nodeport';
    case 'tcp':
      return !direct && exposure === 'router' && !forAllTeams;
    case 'udp':
      return false;
  }
}

/** A preview runs beside the shared instance, so a preview cannot use the template's fixed host names and ports. */
export function hasFixedAddresses(instance: ChallengeInstance): boolean {
  return isShared(instance) && !instance.spec.preview;
}

/** Whether a team's instance or a spare of this revision takes a NodePort. */
export function needsNodePort({ containers }: RevisionSpec, exposure: Exposure): boolean {
  return containers.some(({ ports }) => ports.some((port) => port.expose && !isRouted(port, exposure, false)));
}

/** The ticket of a `tcp` port behind the router. Players cannot guess it, because they never see an instance's UID. */
export function ticketOf({ metadata }: ChallengeInstance, portName: string): string {
  return digestOf(24, metadata.uid, 'ticket', portName);
}

/** The variable that gives a container one part of an exposed port's address, such as its URL. */
export function endpointVariable(portName: string, part: string): string {
  return `KIMO_ENDPOINT_${portName.toUpperCase().replaceAll('-', '_')}_${part}`;
}
