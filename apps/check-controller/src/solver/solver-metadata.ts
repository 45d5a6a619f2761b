import { type ChallengeInstance, INSTANCE_KIND, type NewObjectMeta } from '@kimo/crd';
import { childName, LABELS, ownerReference } from '@kimo/domain';

/** The UID of the instance that a solver runs against. */
const SOLVER_LABEL = 'kimo.io/solver';

export function solverSelector({ metadata }: ChallengeInstance): Record<string, string> {
  return { [SOLVER_LABEL]: metadata.uid };
}

/** The name of the solver's pod, and of its ConfigMap and its NetworkPolicy. */
export function solverName(instance: ChallengeInstance): string {
  return childName(instance, 'solver');
}

/** The instance owns all that a check creates, so Kubernetes deletes it all with the instance. */
export function buildSolverMetadata(instance: ChallengeInstance, name: string = solverName(instance)): NewObjectMeta {
  return {
    name,
    labels: {
      ...solverSelector(instance),
      [LABELS.check]: instance.spec.templateRef,
      // The default-deny policy selects this label. With the instance's name, the fence would open unexposed ports.
      [LABELS.instance]: '',
    },
    ownerReferences: [ownerReference(INSTANCE_KIND, instance)],
  };
}
