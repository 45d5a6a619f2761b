import type { KubeObject } from '@kimo/crd';

type Indexer<T> = (object: T) => string | readonly string[] | undefined;

export type Indexers<T> = Readonly<Record<string, Indexer<T>>>;

/** Objects by key, and by the values that each indexer gives them. */
export class Store<T extends KubeObject> {
  private readonly objects = new Map<string, T>();
  private readonly indexed = new Map<string, Map<string, T>>();
  private readonly indexers: [string, Indexer<T>][];

  constructor(indexers: Indexers<T> = {}) {
    this.indexers = Object.entries(indexers);
  }

  get(key: string): T | undefined {
    return this.objects.get(key);
  }

  entries(): [string, T][] {
    return [...this.objects];
  }

  values(): T[] {
    return [...this.objects.values()];
  }

  find(index: string, value: string): T[] {
    return [...(this.indexed.get(`${index}/${value}`)?.values() ?? [])];
  }

  /** Stores the object, or removes the key when the object is undefined. */
  put(key: string, object: T | undefined): void {
    const before = this.objects.get(key);
    if (object) this.objects.set(key, object);
    else this.objects.delete(key);
    for (const [index, indexer] of this.indexers) {
      const valuesOf = (each: T | undefined): readonly string[] => [(each && indexer(each)) ?? []].flat();
      const newValues = valuesOf(object);
      for (const value of valuesOf(before)) if (!newValues.includes(value)) this.unindex(`${index}/${value}`, key);
      if (object) for (const value of newValues) this.index(`${index}/${value}`, key, object);
    }
  }

  private index(bucket: string, key: string, object: T): void {
    this.indexed.set(bucket, (this.indexed.get(bucket) ?? new Map<string, T>()).set(key, object));
  }

  private unindex(bucket: string, key: string): void {
    const members = this.indexed.get(bucket);
    members?.delete(key);
    if (members?.size === 0) this.indexed.delete(bucket);
  }
}
