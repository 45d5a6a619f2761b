import type { ContainerSpec, PortSpec } from '@kimo/crd';
import { resolveFieldPath } from '../challenge-files';
import { builtContainer } from '../image-build';
import { type ChallengeModel, type ContainerModel, type EditablePort, exposePort, templateName } from '../model';
import type { ImportOptions } from '../options';
import { withSolver } from '../solver/read-solver';
import type { ImportLog, SourceField } from '../source-field';
import { mergeTemplateFields } from './merge';
import { type KimoYaml, readKimoYaml, readKimoYamlFiles } from './read';

interface ContainerFields {
  readonly source: SourceField;
  readonly fields: ContainerSpec;
}

/**
 * Gives each merged port its stated protocol, or `http` if that is its name. Otherwise the protocol is guessed later.
 */
function resolvePortProtocols(ports: EditablePort[], stated: readonly PortSpec[], source: SourceField): void {
  for (const port of ports) {
    const written = stated.find(({ containerPort }) => containerPort === port.containerPort);
    if (!written) continue;
    const protocol = written.protocol ?? (written.name === 'http' ? 'http' : undefined);
    const isNew = !('protocol' in port);
    if (protocol || !port.expose)
      Object.assign(port, {
        protocol: protocol ?? port.protocol ?? 'tcp',
        guess: undefined,
        hasStatedProtocol: Boolean(protocol),
      });
    else if (isNew) exposePort(Object.assign(port, { protocol: 'tcp' }), source);
  }
}

function mergeContainer(
  imported: ContainerModel,
  { source, fields }: ContainerFields,
  template: string,
  options: ImportOptions,
): ContainerModel {
  const containerModel =
    imported.container.ports.length === 0 && !imported.isWrittenForKimo
      ? { ...imported, hasPortsFromKimoYamlOnly: true }
      : imported;
  const container = mergeTemplateFields(containerModel.container, fields as typeof containerModel.container);
  resolvePortProtocols(container.ports, fields.ports ?? [], source.get('ports'));
  if (!fields.image) return { ...containerModel, container };
  if (!fields.image.startsWith('.')) return { ...containerModel, container, build: undefined };
  const context = resolveFieldPath(source, fields.image);
  const built = builtContainer(source.get('image'), { template, container: container.name }, context, options);
  return { ...containerModel, container: { ...container, image: built.container.image }, build: built.build };
}

function containerFieldsOf({ source, spec: { container, companions = [] } }: KimoYaml): ContainerFields[] {
  const sources = source.get('companions').items();
  return [
    ...(container ? [{ source: source.get('container'), fields: container }] : []),
    ...sources.map((each, at) => ({ source: each, fields: { ...companions[at], name: each.get('name').required() } })),
  ];
}

function mergeOver(model: ChallengeModel, file: KimoYaml, options: ImportOptions): ChallengeModel {
  const containers = [...model.containers];
  for (const written of containerFieldsOf(file)) {
    const { source, fields } = written;
    const named = containers.findIndex(({ container }) => container.name === fields.name);
    // `container` means the main container, unless it has the name of another container.
    const at = named < 0 && source.key === 'container' && (!fields.name || containers.length <= 1) ? 0 : named;
    const known = containers[at];
    if (!known && !fields.image) {
      if (containers.length === 0) continue;
      const names = containers.map(({ container }) => container.name).join(', ');
      source.fail(`must have an image, or the name of one of the containers: ${names}`);
    }
    const containerModel = known ?? {
      source,
      container: { name: fields.name ?? 'main', ports: [] },
      isWrittenForKimo: !fields.image?.startsWith('.'),
    };
    const merged = mergeContainer(containerModel, written, model.name, options);
    if (known) containers[at] = merged;
    else containers.push(merged);
  }
  return { ...model, spec: mergeTemplateFields(model.spec, generalFieldsOf(file)), containers };
}

function generalFieldsOf({ spec }: KimoYaml): ChallengeModel['spec'] {
  return Object.fromEntries(Object.entries(spec).filter(([key]) => key !== 'container' && key !== 'companions'));
}

/** Defaults are for many challenges, so those for a container that this challenge lacks are passed over. */
function mergeUnder(model: ChallengeModel, file: KimoYaml): ChallengeModel {
  const defaults = containerFieldsOf(file);
  const containers = model.containers.map((containerModel, at) => {
    const written = defaults.find(({ fields }) =>
      fields.name ? fields.name === containerModel.container.name : at === 0,
    );
    if (!written) return containerModel;
    const container = mergeTemplateFields(written.fields as typeof containerModel.container, containerModel.container);
    const added = (written.fields.ports ?? []).filter(
      (port) => !containerModel.container.ports.some(({ containerPort }) => containerPort === port.containerPort),
    );
    resolvePortProtocols(container.ports, added, written.source.get('ports'));
    return { ...containerModel, container };
  });
  file.source.note('assumed', 'this file gives the challenge defaults');
  return { ...model, spec: mergeTemplateFields(generalFieldsOf(file), model.spec), containers };
}

function withTrialSecurity(model: ChallengeModel, { trialSecurity }: ImportOptions): ChallengeModel {
  const containers = model.containers.map((containerModel) => {
    const { container } = containerModel;
    const security = trialSecurity?.get(container.name);
    return security
      ? { ...containerModel, container: { ...container, security: { ...container.security, ...security } } }
      : containerModel;
  });
  return { ...model, containers };
}

/** Merges the challenge's own kimo.yaml over the import, and those of the folders above under it. */
export function applyKimoYaml(model: ChallengeModel, options: ImportOptions): ChallengeModel {
  const files = readKimoYamlFiles(model.folder, model.source.log);
  const withOwn = files.own.reduce((merged, file) => mergeOver(merged, file, options), model);
  const merged = files.defaults.reduce(mergeUnder, withOwn);
  return withSolver(withTrialSecurity(merged, options), files, options);
}

/** A challenge that is empty until its kimo.yaml is merged in, if that file has an image. */
export function readStandAloneKimoYaml(
  folder: string,
  log: ImportLog,
  options: ImportOptions,
): ChallengeModel | undefined {
  const file = readKimoYaml(folder, log);
  if (!file?.spec.container?.image) return undefined;
  return {
    source: file.source,
    folder,
    name: templateName(undefined, { folder, options }),
    flags: [],
    spec: {},
    containers: [],
  };
}
