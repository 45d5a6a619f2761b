import { API_VERSION, type ContainerSpec, exceptionsOf, formatPath, type Security, TEMPLATE_KIND } from '@kimo/api';
import { manifestFaults } from '../validate/manifest';
import { type Draft, type ImportOptions, namePorts, type Part } from './draft';
import { moveFlag } from './flags';

export interface Imported {
  readonly manifest: object;
  /** Whether the cluster's rules accept it, given the exceptions that it asks for. */
  readonly valid: boolean;
}

/** Docker and a plain Pod leave the user to the image and the file system writable. KIMO does neither. */
function securityOf({ container: { security = {} }, source }: Part, likeDocker = false): Security {
  const { runAsUser, writableRoot } = security;
  const [needsUser, needsRoot] = [runAsUser === undefined, writableRoot === undefined];
  const [user, files] = likeDocker ? ['root', 'a writable'] : ['user 1000', 'a read-only'];
  const how = [needsUser ? [`as ${user}`] : [], needsRoot ? [`with ${files} file system`] : []].flat().join(' ');
  const advice = likeDocker
    ? ''
    : '; if its image cannot, set security and writablePaths, or import with --like-docker';
  if (how) source.note('assumed', `it runs ${how}${advice}`);
  const filled = likeDocker ? { ...security, runAsUser: runAsUser ?? 0, writableRoot: writableRoot ?? true } : security;
  return Object.fromEntries(Object.entries(filled).filter(([, value]) => value !== false));
}

const isEmpty = (value: unknown): boolean =>
  value === undefined || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);

function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmpty);
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).map(([key, child]): [string, unknown] => [key, withoutEmpty(child)]);
  return Object.fromEntries(fields.filter(([, child]) => !isEmpty(child)));
}

/** The steps that every format shares, ending with the checks of `kimo validate`. */
export function templateOf(draft: Draft, { likeDocker }: ImportOptions): Imported {
  const flagSecretRef = moveFlag(draft);
  const portNames = new Set<string>();
  const containers = draft.parts.map((part): ContainerSpec => ({
    ...part.container,
    ports: namePorts(part.container.ports, portNames),
    security: securityOf(part, likeDocker),
  }));
  const [container, ...companions] = containers;
  const manifest = withoutEmpty({
    apiVersion: API_VERSION,
    kind: TEMPLATE_KIND.kind,
    metadata: { name: draft.name, ...draft.metadata },
    spec: { ...draft.spec, flagSecretRef, container, companions },
  }) as object;

  const allowedExceptions = [
    ...new Set(containers.flatMap(({ security }) => exceptionsOf(security).map(({ name }) => name))),
  ];
  if (allowedExceptions.length > 0)
    draft.source.note(
      'todo',
      `the install must allow its exceptions: KIMO_ALLOWED_EXCEPTIONS=${allowedExceptions.join(',')}`,
    );
  const faults = manifestFaults(manifest, { allowedExceptions, exposure: 'nodeport' }) ?? [];
  for (const { path, message } of faults) draft.source.note('todo', `in the template, ${formatPath(path)} ${message}`);
  return { manifest, valid: faults.length === 0 };
}
