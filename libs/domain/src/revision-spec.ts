import type { ContainerSpec, InstanceMode, KubeObject, PortSpec, Protocol, TemplateSpec } from '@kimo/crd';

export const SPEC_DEFAULTS = {
  ttl: '30m',
  startTimeout: '5m',
  queueTimeout: '1h',
  warmupLead: '5m',
  flagKey: 'flag',
  powDifficulty: 20,
  powTtl: '5m',
  captureMaxBytes: '5Mi',
  checkTimeout: '2m',
} as const;

export type ResolvedPort = PortSpec & { protocol: Protocol };

export interface ResolvedContainer extends ContainerSpec {
  name: string;
  ports: ResolvedPort[];
  readiness: { type: 'tcp' | 'http' | 'none'; port?: number; path: string; periodSeconds?: number };
  unhealthyThreshold: number;
  replicas: number;
}

type CopiedField =
  | 'flagSecretRef'
  | 'maxLifetime'
  | 'network'
  | 'imagePullSecrets'
  | 'runtimeClassName'
  | 'nodeSelector'
  | 'tolerations'
  | 'idleTimeout'
  | 'capture';

/** The part of a template that a live instance keeps, with the defaults filled in. */
export interface RevisionSpec extends Pick<TemplateSpec, CopiedField> {
  /** The main container comes first. */
  containers: ResolvedContainer[];
  flagMode: 'static' | 'perInstance';
  /** Absent when the instance is always on. */
  ttl?: string;
  startTimeout: string;
}

/** A ControllerRevision that holds a revision spec. */
export interface TemplateRevision extends KubeObject {
  revision: number;
  data: RevisionSpec;
}

export function instanceModeOf(spec: TemplateSpec): InstanceMode {
  return spec.instanceMode ?? 'perTeam';
}

export function isAlwaysOn(spec: TemplateSpec): boolean {
  return instanceModeOf(spec) === 'shared' && spec.shared?.alwaysOn === true;
}

export function transportOf({ protocol }: { protocol: Protocol }): 'tcp' | 'udp' {
  return protocol === 'udp' ? 'udp' : 'tcp';
}

export const FLAG_PLACEHOLDER = '$(FLAG)';

export function receivesFlag({ flag, files = [] }: ContainerSpec): boolean {
  return Boolean(flag?.env ?? flag?.file) || files.some(({ content }) => content?.includes(FLAG_PLACEHOLDER));
}

// A revision stores this value when readiness.periodSeconds is not set. A revision's name is a digest of its data, so a
// change here would rename every revision.
const STORED_DEFAULT_PERIOD = 1;

/** Removes each probe period that a revision stores only because the template sets none. */
export function withoutDefaultProbePeriods(revisionSpec: RevisionSpec, spec: TemplateSpec | undefined): RevisionSpec {
  const templateContainers = spec ? [spec.container, ...(spec.companions ?? [])] : [];
  const containers = revisionSpec.containers.map((container) => {
    const { periodSeconds, ...readiness } = container.readiness;
    const isSetInTemplate = templateContainers.some(
      ({ name = 'main', readiness }) => name === container.name && readiness?.periodSeconds === periodSeconds,
    );
    return periodSeconds === STORED_DEFAULT_PERIOD && !isSetInTemplate ? { ...container, readiness } : container;
  });
  return { ...revisionSpec, containers };
}

function resolveContainer(spec: ContainerSpec, replicas: number): ResolvedContainer {
  const ports = (spec.ports ?? []).map((port): ResolvedPort => ({
    ...port,
    protocol: port.protocol ?? (port.name === 'http' ? 'http' : 'tcp'),
  }));
  const {
    type,
    path,
    periodSeconds = STORED_DEFAULT_PERIOD,
    port = ports.find((each) => transportOf(each) === 'tcp')?.containerPort,
  } = spec.readiness ?? {};
  return {
    ...spec,
    name: spec.name ?? 'main',
    ports,
    readiness: { type: type ?? (path ? 'http' : port ? 'tcp' : 'none'), port, path: path ?? '/', periodSeconds },
    unhealthyThreshold: spec.unhealthyThreshold ?? 3,
    replicas,
  };
}

export function revisionSpecOf(spec: TemplateSpec): RevisionSpec {
  const { flagSecretRef, maxLifetime, network, imagePullSecrets, runtimeClassName, nodeSelector, tolerations } = spec;
  return {
    containers: [
      resolveContainer(spec.container, spec.shared?.replicas ?? 1),
      ...(spec.companions ?? []).map((each) => resolveContainer(each, 1)),
    ],
    flagMode: spec.flagMode ?? 'static',
    ttl: isAlwaysOn(spec) ? undefined : (spec.ttl ?? SPEC_DEFAULTS.ttl),
    startTimeout: spec.startTimeout ?? SPEC_DEFAULTS.startTimeout,
    flagSecretRef,
    maxLifetime,
    network,
    imagePullSecrets,
    runtimeClassName,
    nodeSelector,
    tolerations,
    idleTimeout: spec.idleTimeout,
    capture: spec.capture,
  };
}
