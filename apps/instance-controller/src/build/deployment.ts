import {
  type Container,
  digest,
  type Draft,
  type Facts,
  instanceSecretName,
  isRouted,
  LABELS,
  resourcesOf,
  transportOf,
} from '@kimo/api';
import type { Deployment } from '@kimo/kube';
import type { Routing } from './endpoints';
import { environmentOf } from './environment';
import { mountsOf } from './mounts';
import type { PodContainer, PodSpec } from './pod-types';
import { containerSecurity, podSecurity } from './security';
import { CHILD_ANNOTATIONS, childLabels, childMeta, podSelector, resetOf, type Subject } from './subject';

/** What pods are told of their instance. A change to any of it replaces them. */
export type Wiring = Pick<Facts, 'endpoints' | 'addresses' | 'flagDigest'>;

// Nothing in a challenge is worth saving, and its place is held until it is gone.
const GRACE_SECONDS = 2;

function probeOf({ readiness, unhealthyThreshold }: Container): PodContainer['readinessProbe'] {
  const { type, port = 0, path, periodSeconds } = readiness;
  if (type === 'none') return undefined;
  const check = type === 'http' ? { httpGet: { port, path } } : { tcpSocket: { port } };
  return { ...check, periodSeconds, timeoutSeconds: 2, failureThreshold: unhealthyThreshold };
}

/** Pods have no DNS, so the names that they may use are written into /etc/hosts. */
function namesOf(
  { blueprint: { network } }: Subject,
  self: string,
  wiring: Wiring,
  routing: Routing,
): Partial<PodSpec> {
  const peers = Object.entries(wiring.addresses ?? {})
    .filter(([name]) => name !== self)
    .map(([name, ip]) => ({ ip, hostnames: [name] }));
  const hostnames = (wiring.endpoints ?? []).filter((each) => isRouted(each, routing.exposure)).map(({ host }) => host);
  const ip = network?.allowIngressController && hostnames.length > 0 ? routing.ingressAddress : undefined;
  const mayResolve = network?.allowEgress || network?.egress?.some(({ port = 53 }) => port === 53);
  return {
    hostname: self,
    hostAliases: [...peers, ...(ip ? [{ ip, hostnames }] : [])],
    // A look-up then fails at once. Against the fence it would hang, and many servers make one as they start.
    ...(!mayResolve && { dnsPolicy: 'None', dnsConfig: { nameservers: ['127.0.0.1'] } }),
  };
}

function podOf(subject: Subject, container: Container, wiring: Wiring, routing: Routing): PodSpec {
  const { imagePullSecrets, runtimeClassName, nodeSelector, tolerations } = subject.blueprint;
  const { name, image, imagePullPolicy, command, args, ports, security } = container;
  const secret = instanceSecretName(subject.instance);
  const { volumes, volumeMounts } = mountsOf(container, secret);
  return {
    ...{ imagePullSecrets, runtimeClassName, nodeSelector, tolerations, volumes },
    ...namesOf(subject, name, wiring, routing),
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: GRACE_SECONDS,
    securityContext: podSecurity(security),
    containers: [
      {
        ...{ name, image, imagePullPolicy, command, args, volumeMounts },
        ports: ports.map((port) => ({ containerPort: port.containerPort, protocol: transportOf(port).toUpperCase() })),
        env: environmentOf(container, wiring.endpoints ?? [], secret),
        resources: resourcesOf(container.resources),
        readinessProbe: probeOf(container),
        securityContext: containerSecurity(security),
      },
    ],
  };
}

export function deploymentOf(
  subject: Subject,
  container: Container,
  wiring: Wiring,
  routing: Routing,
): Draft<Deployment> {
  const { instance, revision } = subject;
  const matchLabels = { ...podSelector(instance, container.name), [LABELS.reset]: resetOf(instance) };
  const labels = { ...childLabels(instance), ...matchLabels };
  const told = wiring.endpoints?.map(({ name, url }) => [name, url]);
  const inputs = {
    [CHILD_ANNOTATIONS.inputs]: digest(
      16,
      revision,
      told,
      Object.entries(wiring.addresses ?? {}).sort(),
      wiring.flagDigest,
    ),
  };
  return {
    metadata: {
      ...childMeta(instance, container.name),
      labels,
      annotations: { ...inputs, [CHILD_ANNOTATIONS.generation]: '1' },
    },
    spec: {
      replicas: container.replicas,
      revisionHistoryLimit: 0,
      strategy: { type: 'Recreate' },
      selector: { matchLabels },
      template: { metadata: { labels, annotations: inputs }, spec: podOf(subject, container, wiring, routing) },
    },
  };
}
