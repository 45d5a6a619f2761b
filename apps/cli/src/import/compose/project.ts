import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { CliError } from '../../exit';
import { childOf, childrenOf, type YamlNode } from '../../yaml/node';
import { type Draft, type ImportOptions, type Part, toLabel } from '../draft';
import { Entry, type Reading } from '../entry';
import { extended } from './extends';
import { hostNames, noteNetworks, rewriteHosts } from './hosts';
import { addMounts } from './mounts';
import { addDeclaredPorts, decideExposure } from './ports';
import { containerOf, dependenciesOf, escapeDollars, imageOf } from './service';
import { addUndeclaredPorts } from './undeclared-ports';
import { type Shell, Variables } from './variables';

export interface ComposeOptions extends ImportOptions {
  readonly shell: Shell;
  readonly main?: string;
  readonly registry?: string;
  readonly envFile?: readonly string[];
  readonly profile?: readonly string[];
}

/** Folders that hold a challenge's Compose file without naming the challenge. */
const GENERIC_FOLDER =
  /^(src|source|docker|deploy|dist|build|chall?|challenge|service|server|handout|publish|(internal_)?hosting)$/i;

/** The first format, which old challenges still use, has its services at the top. */
function withServicesKey(root: YamlNode): YamlNode {
  const fields = childrenOf(root);
  const isFirstFormat =
    fields.length > 0 && fields.every(([, node]) => childOf(node, 'image') ?? childOf(node, 'build'));
  return isFirstFormat && !childOf(root, 'services') ? { ...root, value: new Map([['services', root]]) } : root;
}

function load(node: YamlNode, reading: Reading, options: ComposeOptions): { root: Entry; variables: Variables } {
  const written = new Entry(withServicesKey(node), reading);
  if (!written.isMap || !written.get('services').isSet)
    written.fail('is neither a Compose file with services nor a Klodd Challenge');
  const variables = new Variables(written, options.shell, options.envFile);
  const plain = new Entry(variables.interpolated(written), reading);
  const services = plain.get('services');
  const whole = new Map(services.fields().map((each) => [each.key, extended(each, services, variables)]));
  const fields = new Map(plain.fields().map((field) => [field.key, field.node]));
  fields.set('services', { ...services.node, value: whole });
  return { root: new Entry({ ...plain.node, value: fields }, reading), variables };
}

function nameOf(root: Entry, given: string | undefined): string {
  const written = root.get('name').text();
  const folders = dirname(resolve(root.node.place.file)).split(/[\\/]/);
  const name =
    given ?? (toLabel(written ?? folders.findLast((folder) => !GENERIC_FOLDER.test(folder)) ?? '') || 'challenge');
  if (!given && name !== written) root.note('assumed', `the template is named ${name}; --name gives it another`);
  return name;
}

function isEnabled(service: Entry, profiles: readonly string[] = []): boolean {
  const own = service
    .get('profiles')
    .items()
    .map((profile) => profile.required());
  if (own.length === 0 || own.some((profile) => profiles.includes(profile))) return true;
  service.drop(`it runs only with a profile: pass --profile ${own[0]} to include it`);
  return false;
}

/** The one that players meet: it publishes a port, and at best nothing else depends on it. */
function mainOf(parts: readonly Part[], wanted: string | undefined): Part | undefined {
  if (wanted) {
    const named = parts.find(({ source }) => source.key === wanted);
    if (!named)
      throw new CliError('usage', `--main must be one of ${parts.map(({ source }) => source.key).join(', ')}`);
    return named;
  }
  const score = ({ container: { name, ports } }: Part): number =>
    2 * Number(ports.some(({ expose }) => expose)) +
    Number(!parts.some(({ container }) => container.dependsOn?.includes(name)));
  return parts.toSorted((a, b) => score(b) - score(a))[0];
}

function noteOtherFiles(root: Entry): void {
  root.get('include').drop('included files are not read: import the output of docker compose config', 'todo');
  const { file } = root.node.place;
  const override = ['yml', 'yaml']
    .map((ending) => file.replace(/\.ya?ml$/, `.override.${ending}`))
    .find((each) => each !== file && existsSync(each));
  if (override)
    root.note('dropped', `${basename(override)} is not read: to merge it, import the output of docker compose config`);
}

export function composeDraft(node: YamlNode, reading: Reading, options: ComposeOptions): Draft {
  const { root, variables } = load(node, reading, options);
  root.get('version').accept();
  noteOtherFiles(root);
  const name = nameOf(root, options.name);
  const services = root
    .get('services')
    .fields()
    .filter((service) => isEnabled(service, options.profile));
  const hosts = hostNames(services);
  const parts = services.map((source): Part => {
    const container = containerOf(
      source,
      hosts.get(source.key) ?? source.key,
      imageOf(source, name, options.registry),
      variables,
    );
    container.dependsOn = dependenciesOf(source, hosts);
    addMounts(container, source, root);
    return { source, container };
  });
  decideExposure(parts.flatMap(addDeclaredPorts));
  rewriteHosts(parts, hosts);
  noteNetworks(root, services);
  const main = mainOf(parts, options.main) ?? root.get('services').fail('must have a service that runs');
  addUndeclaredPorts(parts, main);
  for (const { container } of parts) escapeDollars(container);
  return { source: root, name, spec: {}, parts: [main, ...parts.filter((part) => part !== main)] };
}
