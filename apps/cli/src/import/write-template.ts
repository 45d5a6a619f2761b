import { API_VERSION, type ContainerSpec, type PortSpec, TEMPLATE_KIND } from '@kimo/crd';
import { exceptionsOf } from '@kimo/domain';
import { formatPath } from '@kimo/schema';
import { manifestProblems } from '../validate/manifest-problems';
import type { ImportedChallenge, TemplateManifest } from './challenge';
import { noteDifferencesFromDocker } from './defaults/differences-from-docker';
import { decideProtocols } from './defaults/port-protocols';
import { completeSecurity } from './defaults/security';
import { addUndeclaredPorts } from './defaults/undeclared-ports';
import { placeFlag } from './flags/place-flag';
import { redactManifest, redactNotes } from './flags/redact-flags';
import { mergeTemplateFields } from './kimo-yaml/merge';
import { type ChallengeModel, type EditablePort, imageBuildOf, namePorts } from './model';
import type { ImportOptions } from './options';
import { noteSolverLeaks } from './solver/solver-warnings';
import { sortNotes } from './source-field';

const isEmpty = (value: unknown): boolean =>
  value === undefined || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);

function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmpty);
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).map(([key, child]): [string, unknown] => [key, withoutEmpty(child)]);
  return Object.fromEntries(fields.filter(([, child]) => !isEmpty(child)));
}

function portSpecOf({ name = '', containerPort, protocol, expose, nodePort, hostname }: EditablePort): PortSpec {
  return { name, containerPort, protocol, expose, nodePort, hostname };
}

/** The steps that every format shares, ending with the checks of `kimo validate`. */
export function writeChallenge(model: ChallengeModel, options: ImportOptions): ImportedChallenge {
  addUndeclaredPorts(model);
  decideProtocols(model, options.seenProtocols);
  namePorts(model.containers);
  for (const containerModel of model.containers) completeSecurity(containerModel, options.likeDocker);
  noteDifferencesFromDocker(model);
  const containers = model.containers.map(({ container }): ContainerSpec => ({
    ...container,
    ports: container.ports.map(portSpecOf),
  }));
  const [container = {}, ...companions] = containers;
  const placed = placeFlag(model, { ...model.spec, container, companions });
  const { spec, secrets, flags } = placed;
  noteSolverLeaks(model, flags);
  const metadata = { name: model.name, ...model.metadata };
  const written = withoutEmpty({ apiVersion: API_VERSION, kind: TEMPLATE_KIND.kind, metadata, spec });
  const manifest = redactManifest(written as TemplateManifest, flags, model.source);

  const allowedExceptions = [
    ...new Set(
      [spec.container, ...(spec.companions ?? [])].flatMap(({ security }) =>
        exceptionsOf(security).map(({ name }) => name),
      ),
    ),
  ];
  if (allowedExceptions.length > 0)
    model.source.noteDeployStep(
      `the install must allow its exceptions: KIMO_ALLOWED_EXCEPTIONS=${allowedExceptions.join(',')}`,
    );
  const exposure = spec.idleTimeout || spec.capture ? 'router' : 'nodeport';
  if (exposure === 'router')
    model.source.noteDeployStep('idleTimeout and capture need an install with KIMO_EXPOSURE=router');
  const problems = manifestProblems(manifest, { allowedExceptions, exposure }) ?? [];
  for (const { path, message } of problems)
    model.source.note('todo', `in the template, ${formatPath(path)} ${message}`);
  if (model.hidden)
    model.source.noteDeployStep(
      'the descriptor hides it, and a template cannot: list it in a ChallengeSet that is not open, or ship it with kimo deploy',
    );
  model.source.dropUnread();
  const { log } = model.source;
  const notes = log.notes.filter(({ message }) => !(options.omitDeploySteps && log.deploySteps.has(message)));
  return {
    folder: model.folder,
    template: manifest,
    builds: [...model.containers.map(imageBuildOf), model.solver?.build].filter((build) => build !== undefined),
    secrets: mergeTemplateFields(model.secrets ?? {}, secrets),
    hidden: model.hidden ?? false,
    exceptions: allowedExceptions,
    guessedPorts: model.containers.flatMap(({ container: { name, ports } }) =>
      ports.filter(({ guess }) => guess).map(({ containerPort }) => ({ container: name, containerPort })),
    ),
    valid: problems.length === 0 && placed.valid,
    notes: redactNotes(sortNotes(notes), flags),
  };
}
