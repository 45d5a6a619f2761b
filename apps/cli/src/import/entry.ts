import { type FieldPath, formatPath, sameJson } from '@kimo/api';
import { childOf, childrenOf, type Place, SourceError, toJson, type YamlNode } from '../yaml/node';

/**
 * `todo`: the challenge is unlikely to work until its author acts. `dropped`: it is not in the template.
 * `changed`: it is there, and works differently. `assumed`: the file does not say.
 */
export const NOTE_KINDS = ['todo', 'dropped', 'changed', 'assumed'] as const;
export type NoteKind = (typeof NOTE_KINDS)[number];

export interface Note extends Place {
  readonly kind: NoteKind;
  readonly path: string;
  readonly message: string;
}

/** What an import has read and has had to say. */
export class Reading {
  readonly notes: Note[] = [];
  readonly used = new Set<YamlNode>();
}

/** A field of the file being imported. Reading it marks it, so whatever no rule reads is reported without fail. */
export class Entry {
  constructor(
    readonly node: YamlNode,
    readonly reading: Reading,
    readonly path: FieldPath = [],
  ) {}

  get isSet(): boolean {
    return this.node.value !== null;
  }

  get isMap(): boolean {
    return this.node.value instanceof Map;
  }

  get isList(): boolean {
    return Array.isArray(this.node.value);
  }

  get key(): string {
    return String(this.path.at(-1));
  }

  /** A missing field is an entry that is not set. */
  get(key: string): Entry {
    if (this.isSet && !this.isMap) this.fail('must be a map');
    const node = childOf(this.node, key) ?? { place: this.node.place, value: null };
    return new Entry(node, this.reading, [...this.path, key]);
  }

  fields(): Entry[] {
    return this.isSet && !this.isMap ? this.fail('must be a map') : this.children();
  }

  items(): Entry[] {
    return this.isSet && !this.isList ? this.fail('must be a list') : this.children();
  }

  /** For a field that takes one value or a list of them. */
  oneOrMore(): Entry[] {
    return this.isSet && !this.isList ? [this] : this.children();
  }

  text(): string | undefined {
    if (this.isMap || this.isList) this.fail(`must be a single value, not a ${this.isMap ? 'map' : 'list'}`);
    this.accept();
    return this.isSet ? String(this.node.value) : undefined;
  }

  required(): string {
    return this.text() ?? this.fail('is required');
  }

  boolean(): boolean | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    if (/^(true|yes|y|on)$/i.test(text)) return true;
    return /^(false|no|n|off)$/i.test(text) ? false : this.fail(`must be true or false, not "${text}"`);
  }

  integer(): number | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    return /^\d+$/.test(text) ? Number(text) : this.fail(`must be a whole number, not "${text}"`);
  }

  /** For a field that a template takes unchanged. The template's own rules then check it. */
  verbatim<T>(): T | undefined {
    this.accept();
    return this.isSet ? (toJson(this.node) as T) : undefined;
  }

  /** Marks it, and all below it, as accounted for. */
  accept(): void {
    this.reading.used.add(this.node);
    for (const child of this.children()) child.accept();
  }

  note(kind: NoteKind, message: string): void {
    const note = { ...this.node.place, kind, path: formatPath(this.path), message };
    const isRepeat = this.reading.notes.some((other) => sameJson(other, note));
    if (!isRepeat) this.reading.notes.push(note);
  }

  /** Says why it is left out, if it is there at all. */
  drop(message: string, kind: NoteKind = 'dropped'): void {
    if (this.isSet) this.note(kind, message);
    this.accept();
  }

  fail(complaint: string): never {
    throw new SourceError(this.node.place, `${formatPath(this.path) || 'the document'} ${complaint}`);
  }

  /** Reports each outermost field that nothing has read. */
  dropUnread(): void {
    if (this.reading.used.has(this.node) || this.key.startsWith('x-')) return;
    if (this.isPartlyRead()) for (const child of this.children()) child.dropUnread();
    else if (this.children().length > 0 || !(this.isMap || this.isList)) this.drop('a template has no such setting');
  }

  private isPartlyRead(): boolean {
    return this.reading.used.has(this.node) || this.children().some((child) => child.isPartlyRead());
  }

  private children(): Entry[] {
    return childrenOf(this.node).map(([step, node]) => new Entry(node, this.reading, [...this.path, step]));
  }
}
