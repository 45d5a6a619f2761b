import type { ChallengeInstance, NewObject, TemplateSpec } from '@kimo/crd';
import { childName, LABELS, revisionSpecOf, transportOf } from '@kimo/domain';
import type { NetworkPolicy } from '@kimo/kube';
import { buildSolverMetadata, solverSelector } from './solver-metadata';

/**
 * Lets the solver reach the instance's exposed ports, and nothing else. The fence of a check's instance opens no port,
 * so each exposed container also gets a policy that lets the solver in.
 */
export function buildSolverPolicies(instance: ChallengeInstance, spec: TemplateSpec): NewObject<NetworkPolicy>[] {
  const solver = { podSelector: { matchLabels: solverSelector(instance) } };
  const targets = revisionSpecOf(spec)
    .containers.map(({ name, ports }) => ({
      name,
      pods: { podSelector: { matchLabels: { [LABELS.instance]: instance.metadata.name, [LABELS.container]: name } } },
      ports: ports
        .filter(({ expose }) => expose)
        .map((port) => ({ protocol: transportOf(port).toUpperCase(), port: port.containerPort })),
    }))
    // A rule with no port would allow every port.
    .filter(({ ports }) => ports.length > 0);
  const egress = targets.map(({ pods, ports }) => ({ to: [pods], ports }));
  return [
    { metadata: buildSolverMetadata(instance), spec: { ...solver, policyTypes: ['Ingress', 'Egress'], egress } },
    ...targets.map(({ name, pods, ports }) => ({
      metadata: buildSolverMetadata(instance, childName(instance, `solver-${name}`)),
      spec: { ...pods, policyTypes: ['Ingress'], ingress: [{ from: [solver], ports }] },
    })),
  ];
}
