import type { TemplateSpec } from '@kimo/crd';
import { type Exposure, instanceModeOf, isRouted, receivesFlag, type ResolvedPort, revisionSpecOf } from '@kimo/domain';

export interface ExpectedLoad {
  readonly templates: readonly TemplateSpec[];
  readonly teams: number;
  readonly instancesPerTeam: number;
  readonly exposure: Exposure;
}

/** The objects of one instance, by the names under which a ResourceQuota counts them. */
function objectsOfInstance(template: TemplateSpec, exposure: Exposure): Readonly<Record<string, number>> {
  const { containers } = revisionSpecOf(template);
  const isShared = instanceModeOf(template) === 'shared';
  const isRoutedPort = (port: ResolvedPort): boolean => port.expose === true && isRouted(port, exposure, isShared);
  const isOnNodePort = (port: ResolvedPort): boolean => port.expose === true && !isRouted(port, exposure, isShared);
  const portsThat = (matches: (port: ResolvedPort) => boolean): number =>
    containers.flatMap(({ ports }) => ports).filter(matches).length;
  const containersWithPortThat = (matches: (port: ResolvedPort) => boolean): number =>
    containers.filter(({ ports }) => ports.some(matches)).length;
  const hasCompanions = containers.length > 1;
  const pods = containers.reduce((sum, { replicas }) => sum + replicas, 0);
  const services =
    containersWithPortThat(isOnNodePort) +
    containersWithPortThat(isRoutedPort) +
    containersWithPortThat(() => hasCompanions);
  const secrets = containers.some(
    (each) => receivesFlag(each) || each.files?.some(({ content }) => content !== undefined),
  )
    ? 1
    : 0;
  const httpRoutes = portsThat((port) => isRoutedPort(port) && port.protocol === 'http');
  const tlsRoutes = portsThat((port) => isRoutedPort(port) && port.protocol === 'tls');
  return {
    ...{ pods, services, secrets, 'count/pods': pods, 'count/services': services, 'count/secrets': secrets },
    'services.nodeports': portsThat(isOnNodePort),
    'count/deployments.apps': containers.length,
    'count/replicasets.apps': containers.length,
    'count/ingresses.networking.k8s.io': exposure === 'ingress' ? httpRoutes : 0,
    'count/httproutes.gateway.networking.k8s.io': exposure === 'gateway' ? httpRoutes : 0,
    'count/tlsroutes.gateway.networking.k8s.io': exposure === 'gateway' ? tlsRoutes : 0,
    'count/networkpolicies.networking.k8s.io':
      1 + containersWithPortThat(({ expose = false }) => expose && hasCompanions),
    'count/challengeinstances.kimo.kimo.io': 1,
    'count/networkfences.kimo.kimo.io': 1,
  };
}

/**
 * The most objects of one kind that instances can need at once: every pool is full, every shared instance runs, and the
 * teams spend their quotas on the templates that need the most. Zero for a resource that is not a count of objects.
 */
export function peakObjectCount(
  resource: string,
  { templates, teams, instancesPerTeam, exposure }: ExpectedLoad,
): number {
  const largestFirst = templates
    .map((template) => ({ template, objects: objectsOfInstance(template, exposure)[resource] ?? 0 }))
    .sort((a, b) => b.objects - a.objects);
  let unspentQuota = teams * instancesPerTeam;
  let total = 0;
  for (const { template, objects } of largestFirst) {
    const mode = instanceModeOf(template);
    const cap = template.maxInstances || Infinity;
    const unowned = mode === 'shared' ? 1 : Math.min(template.pool?.size ?? 0, cap);
    const mostOwners = { shared: 0, perTeam: teams, perPlayer: Infinity }[mode];
    const owned = Math.min(mostOwners, cap - unowned, unspentQuota);
    unspentQuota -= owned;
    total += (unowned + owned) * objects;
  }
  return total;
}
