import { basename } from 'node:path';
import type { ContainerSpec, PortSpec, Protocol, TemplateSpec } from '@kimo/crd';
import type { ImageContents } from '../image/image-contents';
import type { BuildInputs, ImageBuild, ImportedChallenge } from './challenge';
import { namingFolderOf } from './challenge-files';
import type { PredictedImage } from './dockerfile/predict-image';
import type { ImportOptions } from './options';
import type { SourceField } from './source-field';

export interface EditablePort extends Omit<PortSpec, 'name'> {
  protocol: Protocol;
  name?: string;
  /** The port on the author's own machine. */
  published?: number;
  /** Set on an exposed TCP port whose protocol the files do not state, with the field that the note is about. */
  guess?: { readonly source: SourceField };
  /** Set when kimo.yaml gives the protocol, which is then never guessed. */
  hasStatedProtocol?: boolean;
}

export interface EditableContainer extends Omit<ContainerSpec, 'ports'> {
  readonly name: string;
  readonly ports: EditablePort[];
}

/** A container, and the part of the file that it comes from. */
export interface ContainerModel {
  readonly source: SourceField;
  readonly container: EditableContainer;
  /** Absent for an image that is pulled. */
  readonly build?: BuildInputs;
  /** What the image holds: read from its archive, or else predicted from its Dockerfile. */
  image?: ImageContents;
  /** What the Dockerfile predicts, also when the archive has been read. */
  prediction?: PredictedImage;
  /** A user that replaces the image's own, and whose numbers only the image has. */
  readonly namedUser?: { readonly name: string; readonly source: SourceField };
  /** The field that drops capabilities, which only the hardened profile can honour. */
  readonly droppedCapabilities?: SourceField;
  /** Set on a container that only kimo.yaml describes, whose security settings stay as they are written. */
  readonly isWrittenForKimo?: boolean;
  /** Set when kimo.yaml lists ports and the other files list none, so that the image's ports are still added. */
  readonly hasPortsFromKimoYamlOnly?: boolean;
}

/** The solver of `check` in kimo.yaml. */
export interface SolverModel {
  /** The field `check.image`. */
  readonly source: SourceField;
  /** Absent for an image that is pulled. */
  readonly build?: ImageBuild;
  /** What the image holds, once it has been built. */
  builtImage?: ImageContents;
}

/** What every format's reader produces, and what `writeChallenge` turns into a template. */
export interface ChallengeModel {
  readonly source: SourceField;
  /** The absolute path of the challenge's folder. */
  readonly folder: string;
  /** The flags that the descriptor states. */
  readonly flags: string[];
  /** Whether the descriptor hides the challenge from players. */
  readonly hidden?: boolean;
  /** What the main container's exposed ports speak, from a descriptor that does not give their numbers. */
  readonly mainProtocol?: 'http' | 'tcp';
  /** The Secrets that the files define beside the challenge, by name and then by key. */
  readonly secrets?: ImportedChallenge['secrets'];
  readonly name: string;
  readonly metadata?: { labels?: object; annotations?: object };
  readonly spec: Omit<TemplateSpec, 'container' | 'companions'>;
  /** The main container comes first. */
  readonly containers: readonly ContainerModel[];
  readonly solver?: SolverModel;
}

export function toDnsLabel(text: string, maxLength = 63): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain
    .replace(/[^a-z0-9-]+/g, '-')
    .replace(/^-+/, '')
    .slice(0, maxLength)
    .replace(/-+$/, '');
}

/** The name that `--name` gives, or else the one that the files give, or else the folder's. */
export function templateName(
  written: string | undefined,
  { folder, options }: { folder: string; options: ImportOptions },
): string {
  const labels = [written?.replaceAll(' - ', ' ') ?? '', basename(namingFolderOf(folder))].map((text) =>
    toDnsLabel(text),
  );
  return options.name ?? labels.find(Boolean) ?? 'challenge';
}

/** Returns the first of name, name-2, name-3... that is not in `taken`, and adds it to `taken`. */
export function reserveUniqueName(name: string, taken: Set<string>, maxLength: number): string {
  let free = name;
  for (let n = 2; taken.has(free); n++) free = `${toDnsLabel(name, maxLength - 1 - String(n).length)}-${n}`;
  taken.add(free);
  return free;
}

/** Gives every port a valid name that is unique in the template. */
export function namePorts(containers: readonly ContainerModel[]): void {
  const taken = new Set<string>();
  for (const port of containers.flatMap(({ container }) => container.ports)) {
    const { name = '', containerPort, protocol, expose } = port;
    const given = toDnsLabel(name, 15).replace(/-+/g, '-');
    const usual = expose && !taken.has(protocol) ? protocol : `${protocol}-${containerPort}`;
    port.name = reserveUniqueName(/^[a-z]/.test(given) ? given : usual, taken, 15);
  }
}

/** Opens a port to players. Without a protocol, the writer chooses between http and tcp. */
export function exposePort(port: EditablePort, source: SourceField, protocol?: 'http' | 'tcp'): void {
  port.expose = true;
  if (port.protocol !== 'udp' && !port.hasStatedProtocol)
    Object.assign(port, protocol ? { protocol, guess: undefined } : { guess: { source } });
}

/** Adds a port unless the container has it already. Returns the port object that the container holds. */
export function addPort({ ports }: EditableContainer, port: EditablePort): EditablePort {
  const isUdp = port.protocol === 'udp';
  const known = ports.find((each) => each.containerPort === port.containerPort && (each.protocol === 'udp') === isUdp);
  if (!known) ports.push(port);
  return known ?? port;
}

export function imageBuildOf({ container, build }: ContainerModel): ImageBuild | undefined {
  return build && { container: container.name, image: container.image ?? '', ...build };
}

/** The capabilities of a list, as a template spells them. */
export function capabilitiesOf(list: SourceField): string[] {
  const names = list.items().flatMap((item) => {
    const name = item.required().trim().toUpperCase().replace(/^CAP_/, '');
    if (name !== 'ALL') return [name];
    item.drop('ALL cannot be added: list the capabilities that it needs under security.capabilities', 'todo');
    return [];
  });
  return [...new Set(names)];
}
