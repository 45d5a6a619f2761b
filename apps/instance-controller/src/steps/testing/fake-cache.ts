import type { KubeObject, NewObject } from '@kimo/crd';
import type { ChangeListener, InformerOptions } from '@kimo/kube';

/** Stands in for a ResourceCache that is never behind the API server. */
export class FakeCache<T extends KubeObject> {
  readonly api = { get: (name: string): Promise<T | undefined> => this.fetch(name) };
  /** Plays the API server's part in a creation: it may fill in fields, take time, or throw. */
  beforeCreate: (draft: NewObject<T>) => NewObject<T> | Promise<NewObject<T>> = (draft) => draft;
  uninterruptedSince = 0;
  private readonly objects = new Map<string, T>();
  private readonly listeners: ChangeListener<T>[] = [];

  constructor(private readonly options: InformerOptions<T> = {}) {}

  /** Stores an object as a watch event would. */
  put(object: T): void {
    const before = this.get(object.metadata.name);
    const trimmed = this.options.trim?.(object) ?? object;
    // The untrimmed fields are kept too, for tests to look at.
    const stored = { ...trimmed, ...object };
    this.objects.set(object.metadata.name, stored);
    for (const listener of this.listeners) listener(stored, { before, deleted: false });
  }

  get(name: string): T | undefined {
    return this.objects.get(name);
  }

  list(): T[] {
    return [...this.objects.values()];
  }

  find(index: string, key: string): T[] {
    return this.list().filter((object) => [this.options.indexes?.[index]?.(object)].flat().includes(key));
  }

  onChange(listener: ChangeListener<T>): void {
    this.listeners.push(listener);
  }

  async fetch(name: string): Promise<T | undefined> {
    return this.get(name);
  }

  async create(draft: NewObject<T>): Promise<T> {
    const { metadata, ...rest } = await this.beforeCreate(draft);
    const object = { ...rest, metadata: { ...metadata, uid: `uid-${metadata.name}`, generation: 1 } } as unknown as T;
    this.put(object);
    return object;
  }

  async delete({ metadata }: T): Promise<void> {
    this.objects.delete(metadata.name);
  }
}
