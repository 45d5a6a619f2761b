import { port as portNumber, type Protocol } from '@kimo/api';
import { addPort, type DraftPort, type Part } from '../draft';
import type { Entry } from '../entry';

interface Mapping {
  readonly target: string;
  readonly protocol?: string;
  readonly published?: string;
  readonly hostIp?: string;
  readonly name?: string;
  readonly appProtocol?: string;
}

export interface Published extends Mapping {
  readonly entry: Entry;
  readonly port: DraftPort;
}

const WEB_PORTS = [80, 3000, 8000, 8080, 8081, 8888];
const SHORT_SYNTAX = /^(?:(?:(.+):)?([\d-]*):)?([\d-]+)(?:\/(\w+))?$/;
// A container has at most this many ports.
const MAX_RANGE = 32;

function mappingOf(entry: Entry): Mapping {
  if (entry.isMap) {
    const text = (field: string): string | undefined => entry.get(field).text();
    entry.get('mode').accept();
    return {
      target: entry.get('target').required(),
      protocol: text('protocol'),
      published: text('published'),
      hostIp: text('host_ip'),
      name: text('name'),
      appProtocol: text('app_protocol'),
    };
  }
  const text = entry.required();
  const [, hostIp, published, target = '', protocol] =
    SHORT_SYNTAX.exec(text) ?? entry.fail(`must be a port such as 80, 8080:80 or 53:53/udp, not "${text}"`);
  return { target, protocol, published, hostIp };
}

function portsOf(entry: Entry, { target, protocol = 'tcp', name }: Mapping): DraftPort[] {
  const [first = 0, last = first, ...more] = target.split('-').map(Number);
  if (![first, last].every(portNumber.accepts) || last < first || more.length > 0)
    entry.fail(`must have a port from 1 to 65535, or a range of them, not "${target}"`);
  const transport = protocol.toLowerCase();
  if (transport !== 'tcp' && transport !== 'udp') entry.drop(`KIMO carries TCP and UDP, not ${protocol}`);
  else if (last - first >= MAX_RANGE)
    entry.drop(`a container has at most ${MAX_RANGE} ports: list those that it needs`, 'todo');
  else
    return Array.from({ length: last - first + 1 }, (_, at) => ({
      containerPort: first + at,
      protocol: transport,
      name,
    }));
  return [];
}

/** Adds `ports` and `expose`, and gives those that the file publishes. */
export function addDeclaredPorts({ container, source }: Part): Published[] {
  const published = source
    .get('ports')
    .items()
    .flatMap((entry) => {
      const mapping = mappingOf(entry);
      return portsOf(entry, mapping).map((port) => ({ ...mapping, entry, port: addPort(container, port) }));
    });
  for (const entry of source.get('expose').items())
    for (const port of portsOf(entry, mappingOf(entry))) addPort(container, port);
  if (container.readiness?.port) addPort(container, { containerPort: container.readiness.port, protocol: 'tcp' });
  return published;
}

/** Opens a port to players. Compose does not say what it speaks, so that is judged by its numbers. */
export function exposePort(entry: Entry, port: DraftPort, { appProtocol, published }: Partial<Mapping> = {}): void {
  const isWeb = appProtocol
    ? /^(http|ws)$/i.test(appProtocol)
    : [port.containerPort, Number(published)].some((each) => WEB_PORTS.includes(each));
  const protocol: Protocol = port.protocol === 'udp' ? 'udp' : isWeb ? 'http' : 'tcp';
  Object.assign(port, { expose: true, protocol });
  if (protocol !== 'udp' && !appProtocol)
    entry.note(
      'assumed',
      `port ${port.containerPort} speaks ${protocol}; if not, set its protocol to ${isWeb ? 'tcp' : 'http'}`,
    );
}

/** A port on loopback is for the author's debugging, unless the file publishes nothing else. */
export function decideExposure(published: readonly Published[]): void {
  const isLocal = ({ hostIp = '' }: Published): boolean => /^(127\.|localhost$|\[?::1\]?$)/.test(hostIp);
  const allLocal = published.every(isLocal);
  for (const each of published) {
    const { entry, port, hostIp } = each;
    if (isLocal(each) && !allLocal) {
      entry.note('assumed', `it is bound to ${hostIp}, so it is not for players; if it is, set expose: true`);
      continue;
    }
    if (allLocal) entry.note('assumed', `it is for players, although it is bound to ${hostIp}`);
    if (each.published)
      entry.note(
        'changed',
        `each instance gets an address of its own, not ${hostIp ? `${hostIp}:` : 'port '}${each.published}`,
      );
    if (!port.expose) exposePort(entry, port, each);
  }
}
