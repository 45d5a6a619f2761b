import { existsSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { EnvVar } from '@kimo/api';
import type { YamlNode } from '../../yaml/node';
import { readText } from '../../yaml/text-file';
import { Entry } from '../entry';
import { UNSET_FLAG } from '../flags';
import { parseEnvFile } from './env-file';
import { interpolate, type Lookup } from './interpolate';

export type Shell = Readonly<Record<string, string | undefined>>;

/** A path that a field gives, which starts at the folder of the file that the field is written in. */
export function pathFrom(entry: Entry, path: string): string {
  return isAbsolute(path) ? path : join(dirname(entry.node.place.file), path.replaceAll('\\', '/'));
}

/** What `${NAME}` means: the shell's variable, or else that of `.env`. */
export class Variables {
  private readonly saved = new Map<string, string>();

  constructor(
    root: Entry,
    private readonly shell: Shell,
    files?: readonly string[],
  ) {
    const beside = pathFrom(root, '.env');
    // A Python virtual environment is often a folder of this name.
    for (const file of files ?? (statSync(beside, { throwIfNoEntry: false })?.isFile() ? [beside] : []))
      for (const [name, value] of parseEnvFile(readText(file), file, this.lookupFor(root))) this.saved.set(name, value);
  }

  /** Notes each value that is not written in the project's own files. */
  lookupFor(entry: Entry): Lookup {
    return (name, hasFallback) => {
      const inShell = Object.hasOwn(this.shell, name) ? this.shell[name] : undefined;
      const value = inShell ?? this.saved.get(name);
      if (name === 'FLAG' && value === undefined && !hasFallback) return UNSET_FLAG;
      if (inShell !== undefined) entry.note('assumed', `${name} has the value that it has in your shell`);
      else if (value === undefined && !hasFallback) entry.note('assumed', `${name} is not set, so it gives nothing`);
      return value;
    };
  }

  interpolated(entry: Entry): YamlNode {
    const { node } = entry;
    if (entry.isList) return { ...node, value: entry.items().map((item) => this.interpolated(item)) };
    if (entry.isMap)
      return { ...node, value: new Map(entry.fields().map((field) => [field.key, this.interpolated(field)])) };
    if (typeof node.value !== 'string') return node;
    return { ...node, value: interpolate(node.value, this.lookupFor(entry), (complaint) => entry.fail(complaint)) };
  }

  /** `env_file`, from the top down, and then `environment`. */
  environmentOf(service: Entry): EnvVar[] {
    const values = new Map<string, string | undefined>();
    for (const item of service.get('env_file').oneOrMore())
      for (const [name, value] of this.readEnvFile(item)) values.set(name, value);
    const environment = service.get('environment');
    for (const entry of environment.isList ? environment.items() : environment.fields()) {
      if (environment.isList && entry.isMap)
        entry.fail('must be NAME=value; if the value has ": " in it, put the item in quotes');
      const [name = '', value] = environment.isList ? entry.required().split(/=(.*)/s) : [entry.key, entry.text()];
      values.set(name, value ?? this.lookupFor(entry)(name, false));
    }
    return [...values].flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
  }

  private readEnvFile(item: Entry): Map<string, string> {
    const file = pathFrom(item, (item.isMap ? item.get('path') : item).required());
    const isRequired = !item.isMap || item.get('required').boolean() !== false;
    const isRaw = item.isMap && item.get('format').text() === 'raw';
    if (existsSync(file)) return parseEnvFile(readText(file), file, this.lookupFor(item), isRaw);
    item.note(isRequired ? 'todo' : 'dropped', `${file} does not exist, so its variables are missing`);
    return new Map();
  }
}
