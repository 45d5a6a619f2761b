import { isIP } from 'node:net';
import type { NewObject } from '@kimo/crd';
import {
  digestOf,
  instanceSecretName,
  LABELS,
  type ObservedStatus,
  type ResolvedContainer,
  resourcesWithDefaults,
  transportOf,
} from '@kimo/domain';
import type { Deployment } from '@kimo/kube';
import type { RoutingSettings } from '../exposure/exposure-kind';
import { buildAutoscalerAnnotations, buildTolerations } from './eviction-settings';
import { buildEnvironment } from './environment';
import { exposedPortsOf } from './exposed-ports';
import { buildFenceWait, type FenceWaitSettings } from './fence-wait';
import { buildMounts } from './mounts';
import type { PodSpec } from './pod-types';
import { type HelperSettings, buildPreparedFiles } from './prepared-files';
import { buildProbes } from './probes';
import { buildContainerSecurityContext, buildPodSecurityContext } from './security';
import {
  CHILD_ANNOTATIONS,
  childLabels,
  buildChildMetadata,
  podSelector,
  resetLabelOf,
  type WorkloadInputs,
} from './workload-inputs';

/** What pods depend on besides the revision. A change to any of these values replaces the pods. */
export type AssignedPodValues = Pick<ObservedStatus, 'endpoints' | 'addresses' | 'flagDigest'>;

interface PodSettings extends HelperSettings, FenceWaitSettings {
  readonly routing: RoutingSettings;
}

// A challenge has no state worth saving, and an instance holds its slot until its pods are gone.
const GRACE_SECONDS = 2;
// A replica goes on serving until the proxies have dropped it. kube-proxy takes up to 1 s for that, and Traefik 2 s.
const REPLICA_PRE_STOP_SECONDS = 3;

/** Whether a reset replaces the container's pods one at a time, so that the other replicas go on serving. */
export function hasRollingReset({ replicas }: ResolvedContainer): boolean {
  return replicas > 1;
}

/** Pods have no DNS, so the names that they may use are written into /etc/hosts. */
function buildNameResolution(
  inputs: WorkloadInputs,
  ownName: string,
  assigned: AssignedPodValues,
  routing: RoutingSettings,
): Partial<PodSpec> {
  const { network } = inputs.revisionSpec;
  const peers = Object.entries(assigned.addresses ?? {})
    .filter(([name]) => name !== ownName)
    .map(([name, ip]) => ({ ip, hostnames: [name] }));
  const routedPorts = exposedPortsOf(inputs, routing.exposure.name).filter(({ access }) => access === 'routed');
  const routedHosts = (assigned.endpoints ?? [])
    .filter(({ name, host }) => routedPorts.some((port) => port.name === name) && !isIP(host))
    .map(({ host }) => host);
  const hostnames = [...new Set(routedHosts)];
  const ip = network?.allowIngressController && hostnames.length > 0 ? routing.ingressAddress : undefined;
  const mayResolve = network?.allowEgress || network?.egress?.some(({ port = 53 }) => port === 53);
  return {
    hostname: ownName,
    hostAliases: [...peers, ...(ip ? [{ ip, hostnames }] : [])],
    // Many servers look up a name as they start. The fence would make that look-up hang, and here it fails at once.
    ...(!mayResolve && { dnsPolicy: 'None', dnsConfig: { nameservers: ['127.0.0.1'] } }),
  };
}

function buildPodSpec(
  inputs: WorkloadInputs,
  container: ResolvedContainer,
  assigned: AssignedPodValues,
  settings: PodSettings,
): PodSpec {
  const { imagePullSecrets, runtimeClassName, nodeSelector } = inputs.revisionSpec;
  const tolerations = buildTolerations(inputs.revisionSpec.tolerations);
  const preStopSeconds = hasRollingReset(container) ? REPLICA_PRE_STOP_SECONDS : 0;
  const { name, image, imagePullPolicy, args, ports, security, init } = container;
  const secret = instanceSecretName(inputs.instance);
  const mounted = buildMounts(container, secret);
  const prepared = buildPreparedFiles(container, secret, settings);
  const volumes = [...mounted.volumes, ...prepared.volumes];
  const volumeMounts = [...mounted.volumeMounts, ...prepared.volumeMounts];
  const { command } = prepared;
  const fenceWait = buildFenceWait(container, settings);
  const initContainers = fenceWait ? [fenceWait, ...(prepared.initContainers ?? [])] : prepared.initContainers;
  return {
    ...{ imagePullSecrets, runtimeClassName, nodeSelector, tolerations, volumes, initContainers },
    ...buildNameResolution(inputs, name, assigned, settings.routing),
    // In a shared namespace the pause container is the first process, and reaps orphaned processes.
    shareProcessNamespace: init || undefined,
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: preStopSeconds + GRACE_SECONDS,
    securityContext: buildPodSecurityContext(security, runtimeClassName),
    containers: [
      {
        ...{ name, image, imagePullPolicy, command, args, volumeMounts },
        ports: ports.map((port) => ({ containerPort: port.containerPort, protocol: transportOf(port).toUpperCase() })),
        env: buildEnvironment(container, assigned.endpoints ?? [], secret),
        resources: resourcesWithDefaults(container.resources),
        ...buildProbes(container),
        lifecycle: preStopSeconds > 0 ? { preStop: { sleep: { seconds: preStopSeconds } } } : undefined,
        securityContext: buildContainerSecurityContext(security),
      },
    ],
  };
}

/** A selector cannot change, so the draft for a stored Deployment takes `spansResets` from that Deployment. */
export function buildDeployment(
  inputs: WorkloadInputs,
  container: ResolvedContainer,
  assigned: AssignedPodValues,
  settings: PodSettings,
  spansResets: boolean = hasRollingReset(container),
): NewObject<Deployment> {
  const { instance, revision } = inputs;
  const resetLabel = { [LABELS.reset]: resetLabelOf(instance) };
  const matchLabels = { ...podSelector(instance, container.name), ...(!spansResets && resetLabel) };
  const labels = { ...childLabels(instance), ...matchLabels, ...resetLabel };
  const endpointUrls = assigned.endpoints?.map(({ name, url }) => [name, url]);
  const inputsAnnotation = {
    [CHILD_ANNOTATIONS.inputs]: digestOf(
      16,
      revision,
      endpointUrls,
      Object.entries(assigned.addresses ?? {}).sort(),
      assigned.flagDigest,
    ),
  };
  return {
    metadata: {
      ...buildChildMetadata(instance, container.name),
      labels,
      annotations: { ...inputsAnnotation, [CHILD_ANNOTATIONS.generation]: '1' },
    },
    spec: {
      replicas: container.replicas,
      revisionHistoryLimit: 0,
      // There is no surge, because a ResourceQuota or the nodes may have no room for one more pod.
      strategy: spansResets
        ? { type: 'RollingUpdate', rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
        : { type: 'Recreate' },
      selector: { matchLabels },
      template: {
        metadata: { labels, annotations: { ...inputsAnnotation, ...buildAutoscalerAnnotations(instance) } },
        spec: buildPodSpec(inputs, container, assigned, settings),
      },
    },
  };
}
