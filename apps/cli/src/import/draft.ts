import type { ContainerSpec, PortSpec, Protocol, TemplateSpec } from '@kimo/api';
import type { Entry } from './entry';

export interface ImportOptions {
  readonly name?: string;
  /** Gives the containers root and a writable file system, unless the file says otherwise. */
  readonly likeDocker?: boolean;
}

export interface DraftPort {
  readonly containerPort: number;
  protocol: Protocol;
  expose?: boolean;
  readonly name?: string;
}

export interface DraftContainer extends Omit<ContainerSpec, 'ports'> {
  readonly name: string;
  readonly ports: DraftPort[];
}

/** A container, and the part of the file that it comes from. */
export interface Part {
  readonly source: Entry;
  readonly container: DraftContainer;
}

/** A template as one format's reader leaves it. */
export interface Draft {
  readonly source: Entry;
  readonly name: string;
  readonly metadata?: { labels?: object; annotations?: object };
  readonly spec: Omit<TemplateSpec, 'container' | 'companions'>;
  /** The main container comes first. */
  readonly parts: readonly Part[];
}

export function toLabel(text: string, maxLength = 63): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain
    .replace(/[^a-z0-9-]+/g, '-')
    .replace(/^-+/, '')
    .slice(0, maxLength)
    .replace(/-+$/, '');
}

/** The name, or failing that the first of name-2, name-3... that is free. It is then taken. */
export function claimName(name: string, taken: Set<string>, maxLength: number): string {
  let free = name;
  for (let n = 2; taken.has(free); n++) free = `${toLabel(name, maxLength - 1 - String(n).length)}-${n}`;
  taken.add(free);
  return free;
}

export function namePorts(ports: readonly DraftPort[], taken: Set<string>): PortSpec[] {
  return ports.map(({ name = '', containerPort, protocol, expose }) => {
    const given = toLabel(name, 15).replace(/-+/g, '-');
    const usual = expose && !taken.has(protocol) ? protocol : `${protocol}-${containerPort}`;
    return { name: claimName(/^[a-z]/.test(given) ? given : usual, taken, 15), containerPort, protocol, expose };
  });
}

/** Adds a port, unless the container has it already, and gives the container's own. */
export function addPort({ ports }: DraftContainer, port: DraftPort): DraftPort {
  const isUdp = port.protocol === 'udp';
  const known = ports.find((each) => each.containerPort === port.containerPort && (each.protocol === 'udp') === isUdp);
  if (!known) ports.push(port);
  return known ?? port;
}

/** The capabilities of a list, as a template spells them. */
export function capabilitiesOf(list: Entry): string[] {
  const names = list.items().flatMap((item) => {
    const name = item.required().toUpperCase().replace(/^CAP_/, '');
    if (name !== 'ALL') return [name];
    item.drop('ALL cannot be added: list the capabilities that it needs under security.capabilities', 'todo');
    return [];
  });
  return [...new Set(names)];
}
