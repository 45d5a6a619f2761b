import type { InstanceMode } from '@kimo/crd';
import type { FieldPath } from '@kimo/schema';
import { type ResolvedContainer, transportOf } from './revision-spec';
import { exceptionsOf } from './security-exceptions';
import { isRouted } from './exposure';
import { FLAG_CHECKS } from './flag-checks';
import { quantityValue } from './resource-limits';
import type { TemplateCheckSettings, TemplateProblem } from './template-problem';

interface CheckContext extends TemplateCheckSettings {
  readonly containers: readonly ResolvedContainer[];
  readonly earlierContainers: readonly ResolvedContainer[];
  readonly mode: InstanceMode;
}

type ContainerCheck = (container: ResolvedContainer, context: CheckContext) => Iterable<TemplateProblem>;

function* imageMissing({ image = '' }: ResolvedContainer): Iterable<TemplateProblem> {
  if (!/^\S+$/.test(image)) yield { reason: 'ImageMissing', path: ['image'], message: 'must name an image' };
}

function* restartPolicyUnsupported({ restartPolicy }: ResolvedContainer): Iterable<TemplateProblem> {
  if (restartPolicy && restartPolicy !== 'Always') {
    yield {
      reason: 'InvalidRestartPolicy',
      path: ['restartPolicy'],
      message: 'must be Always, the only policy that a Deployment has',
    };
  }
}

function* nameTaken({ name }: ResolvedContainer, { earlierContainers }: CheckContext): Iterable<TemplateProblem> {
  if (earlierContainers.some((other) => other.name === name)) {
    yield {
      reason: 'DuplicateName',
      path: ['name'],
      message: `must be unique, and another container is named ${name}`,
    };
  }
}

function* portRepeated({ ports }: ResolvedContainer, { earlierContainers }: CheckContext): Iterable<TemplateProblem> {
  const reason = 'DuplicatePort';
  for (const [index, port] of ports.entries()) {
    const siblings = ports.slice(0, index);
    const before = [...earlierContainers.flatMap((other) => other.ports), ...siblings];
    const sameTransport = (other: typeof port): boolean => transportOf(other) === transportOf(port);
    for (const field of ['name', 'hostname', 'nodePort'] as const) {
      if (port[field] !== undefined && before.some((other) => other[field] === port[field])) {
        yield {
          reason,
          path: ['ports', index, field],
          message: `must be unique in the template, and another port has ${port[field]}`,
        };
      }
    }
    if (siblings.some((other) => other.containerPort === port.containerPort && sameTransport(other))) {
      yield {
        reason,
        path: ['ports', index, 'containerPort'],
        message: `repeats ${port.containerPort}: list each port once`,
      };
    }
  }
}

function* portUnreachable({ ports }: ResolvedContainer, { mode, exposure }: CheckContext): Iterable<TemplateProblem> {
  const reason = 'InvalidPort';
  for (const [index, port] of ports.entries()) {
    if (port.expose && port.protocol === 'tls' && exposure !== 'gateway' && exposure !== 'router') {
      yield {
        reason,
        path: ['ports', index, 'protocol'],
        message: 'is tls, which needs KIMO_EXPOSURE=gateway or router: use tcp, or change the setting',
      };
    }
    if (port.direct && !port.expose) yield { reason, path: ['ports', index, 'direct'], message: 'needs expose: true' };
    else if (port.direct && port.protocol === 'tls') {
      yield {
        reason,
        path: ['ports', index, 'direct'],
        message: 'cannot be set on a tls port, because a NodePort does not terminate TLS: use tcp',
      };
    }
    for (const field of ['nodePort', 'hostname'] as const) {
      if (port[field] === undefined) continue;
      const path = ['ports', index, field];
      if (mode !== 'shared')
        yield { reason, path, message: 'needs instanceMode: shared, because two instances cannot have one address' };
      else if (!port.expose) yield { reason, path, message: 'needs expose: true' };
      else if (field === 'nodePort' && isRouted(port, exposure, true))
        yield { reason, path, message: `has no use on a port that the ${exposure} routes: set hostname instead` };
    }
  }
}

function* probePortUnlisted({ readiness, ports }: ResolvedContainer): Iterable<TemplateProblem> {
  if (
    readiness.type !== 'none' &&
    !ports.some((port) => port.containerPort === readiness.port && transportOf(port) === 'tcp')
  ) {
    yield {
      reason: 'InvalidProbe',
      path: ['readiness', 'port'],
      message: "must be one of the container's TCP ports: list it under ports, or set readiness.type to none",
    };
  }
}

function* exceptionForbidden(
  { security }: ResolvedContainer,
  { allowedExceptions }: CheckContext,
): Iterable<TemplateProblem> {
  for (const { name, field } of exceptionsOf(security)) {
    if (!allowedExceptions.includes(name)) {
      yield {
        reason: 'ExceptionNotAllowed',
        path: ['security', field],
        message: `needs the exception ${name}: remove it, or add ${name} to KIMO_ALLOWED_EXCEPTIONS`,
      };
    }
  }
}

function* dependencyImpossible(
  { name, dependsOn = [] }: ResolvedContainer,
  { containers }: CheckContext,
): Iterable<TemplateProblem> {
  for (const [index, dependency] of dependsOn.entries()) {
    const needed = new Set([dependency]);
    for (const each of needed)
      for (const next of containers.find((other) => other.name === each)?.dependsOn ?? []) needed.add(next);
    const problem = { reason: 'InvalidDependency', path: ['dependsOn', index] };
    if (!containers.some((other) => other.name === dependency))
      yield { ...problem, message: `must name a container, and none is named ${dependency}` };
    else if (needed.has(name)) yield { ...problem, message: `makes ${name} wait for itself: break the cycle` };
  }
}

function* sourceAmbiguous({ files = [], env = [] }: ResolvedContainer): Iterable<TemplateProblem> {
  for (const [index, file] of files.entries()) {
    if ([file.content, file.configMapKeyRef, file.secretKeyRef].filter((source) => source !== undefined).length !== 1) {
      yield {
        reason: 'InvalidFile',
        path: ['files', index],
        message: 'must have exactly one of content, configMapKeyRef and secretKeyRef',
      };
    }
  }
  for (const [index, { value, valueFrom }] of env.entries()) {
    if (valueFrom && (value || Object.keys(valueFrom).length !== 1)) {
      yield {
        reason: 'InvalidEnv',
        path: ['env', index],
        message: 'must have a value or exactly one source under valueFrom',
      };
    }
  }
}

const withTrailingSlash = (path: string): string => path.replace(/\/?$/, '/');

function* mountsCollide({
  flag,
  files = [],
  writablePaths = [],
  seededPaths = [],
}: ResolvedContainer): Iterable<TemplateProblem> {
  const mounts: { field: FieldPath; path: string; isFile: boolean }[] = [
    ...writablePaths.map((path, index) => ({ field: ['writablePaths', index], path, isFile: false })),
    ...seededPaths.map((path, index) => ({ field: ['seededPaths', index], path, isFile: false })),
    ...(flag?.file ? [{ field: ['flag', 'file'], path: flag.file, isFile: true }] : []),
    ...files.map(({ path }, index) => ({ field: ['files', index, 'path'], path, isFile: true })),
  ];
  for (const mount of mounts) {
    const problem = { reason: 'InvalidPath', path: mount.field };
    const others = [{ path: '/tmp' }, ...mounts.filter((other) => other !== mount)];
    if (/\/\.\.?\//.test(withTrailingSlash(mount.path))) yield { ...problem, message: 'must not contain . or ..' };
    else if (mount.isFile && mount.path.endsWith('/')) yield { ...problem, message: 'must name a file, not a folder' };
    else if (
      mount.isFile &&
      others.some((other) => withTrailingSlash(other.path).startsWith(withTrailingSlash(mount.path)))
    ) {
      yield { ...problem, message: `is ${mount.path}, where something else is mounted: give each its own path` };
    }
  }
}

function* seededPathRepeated({ writablePaths = [], seededPaths = [] }: ResolvedContainer): Iterable<TemplateProblem> {
  for (const [index, path] of seededPaths.entries()) {
    if (
      [...writablePaths, ...seededPaths.slice(0, index)].some(
        (other) => withTrailingSlash(other) === withTrailingSlash(path),
      )
    )
      yield { reason: 'InvalidPath', path: ['seededPaths', index], message: `repeats ${path}: list each folder once` };
  }
}

function* requestAboveLimit({
  resources: { requests = {}, limits = {} } = {},
}: ResolvedContainer): Iterable<TemplateProblem> {
  for (const [name, amount] of Object.entries(requests)) {
    const limit = limits[name];
    if (limit !== undefined && quantityValue(amount) > quantityValue(limit)) {
      yield {
        reason: 'InvalidResources',
        path: ['resources', 'requests', name],
        message: `must be at most its limit, ${limit}`,
      };
    }
  }
}

export const CONTAINER_CHECKS: readonly ContainerCheck[] = [
  imageMissing,
  restartPolicyUnsupported,
  nameTaken,
  portRepeated,
  portUnreachable,
  probePortUnlisted,
  exceptionForbidden,
  dependencyImpossible,
  sourceAmbiguous,
  mountsCollide,
  seededPathRepeated,
  ...FLAG_CHECKS,
  requestAboveLimit,
];
