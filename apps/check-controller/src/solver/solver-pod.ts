import type { ChallengeInstance, CheckSpec, Endpoint, NewObject, TemplateSpec } from '@kimo/crd';
import { containerUser, endpointVariable, resourcesWithDefaults } from '@kimo/domain';
import type { Pod } from '@kimo/kube';
import { timeLimitsOf } from '../check-instance';
import { networkWaitCommand } from './network-wait';
import { buildSolverMounts } from './solver-files';
import { buildSolverMetadata } from './solver-metadata';

type Container = NonNullable<Pod['spec']>['containers'][number];

export const SOLVER_CONTAINER = 'solver';

const HARDENED = { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

/** KIMO's variables come first, so that the author's variables can refer to them or replace them. */
function buildEnvironment({ env = [] }: CheckSpec, endpoints: readonly Endpoint[]): Container['env'] {
  const addresses = endpoints.flatMap(({ name, host, port, url }) =>
    Object.entries({ HOST: host, PORT: String(port), URL: url }).map(([part, value]) => ({
      name: endpointVariable(name, part),
      value,
    })),
  );
  const authored = env.map(({ valueFrom, ...variable }) => {
    const field = valueFrom?.resourceFieldRef;
    const resourceFieldRef = field && { ...field, divisor: field.divisor?.toString() };
    return { ...variable, valueFrom: valueFrom && { ...valueFrom, resourceFieldRef } };
  });
  // Tools such as pwntools and ssh write under HOME. Python would lose its buffered output when it is stopped.
  return [{ name: 'HOME', value: '/tmp' }, { name: 'PYTHONUNBUFFERED', value: '1' }, ...addresses, ...authored];
}

/** The solver runs where the challenge may run, with the default hardening and no exception. */
export function buildSolverPod(instance: ChallengeInstance, spec: TemplateSpec, helperImage: string): NewObject<Pod> {
  const { check = {}, imagePullSecrets, runtimeClassName, nodeSelector, tolerations } = spec;
  const { image, imagePullPolicy, command, args } = check;
  const endpoints = instance.status?.endpoints ?? [];
  const { volumes, volumeMounts } = buildSolverMounts(instance, check);
  const common = { resources: resourcesWithDefaults(check.resources), securityContext: HARDENED };
  const { startMs, solveMs } = timeLimitsOf(spec);
  const { user, group } = containerUser();
  return {
    metadata: buildSolverMetadata(instance),
    spec: {
      ...{ imagePullSecrets, runtimeClassName, nodeSelector, tolerations, volumes },
      restartPolicy: 'Never',
      // The kubelet stops a solver that hangs while no check controller runs.
      activeDeadlineSeconds: Math.ceil((startMs + solveMs) / 1_000),
      terminationGracePeriodSeconds: 1,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      // The policy would make a look-up hang, and here it fails at once.
      dnsPolicy: 'None',
      dnsConfig: { nameservers: ['127.0.0.1'] },
      securityContext: {
        runAsNonRoot: true,
        runAsUser: user,
        runAsGroup: group,
        seccompProfile: { type: 'RuntimeDefault' },
      },
      initContainers: [
        { ...common, name: 'kimo-wait-for-network', image: helperImage, command: networkWaitCommand(endpoints) },
      ],
      containers: [
        {
          ...common,
          ...{ name: SOLVER_CONTAINER, image, imagePullPolicy, command, args, volumeMounts },
          env: buildEnvironment(check, endpoints),
        },
      ],
    },
  };
}
