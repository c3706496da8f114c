import type { CacheEntry } from "./entry.js";

type Names = Map<string, CacheEntry> & { namespace: string };

/** Entries by namespace and name. A cluster-wide kind's namespace is "". */
export class Collection {
  size = 0;
  readonly #byNamespace = new Map<string, Names>();
  /** The last sorted order, and an entry for each key that has changed since. */
  #sorted: readonly CacheEntry[] | undefined;
  #touched: CacheEntry[] = [];

  static of(entries: readonly CacheEntry[]): Collection {
    const collection = new Collection();
    for (const entry of entries) collection.set(entry);
    return collection;
  }

  /** Whether there are entries, and they have namespaces. */
  get namespaced(): boolean {
    return this.size > 0 && !this.#byNamespace.has("");
  }

  get(namespace: string, name: string): CacheEntry | undefined {
    return this.#byNamespace.get(namespace)?.get(name);
  }

  /** The copy of a namespace's name that its entries already hold. */
  sharedName(namespace: string): string {
    return this.#byNamespace.get(namespace)?.namespace ?? namespace;
  }

  set(entry: CacheEntry): void {
    const namespace = entry.namespace ?? "";
    let names = this.#byNamespace.get(namespace);
    if (!names) {
      names = Object.assign(new Map(), { namespace });
      this.#byNamespace.set(namespace, names);
    }
    this.size -= names.size;
    this.size += names.set(entry.name, entry).size;
    this.#touch(entry);
  }

  delete(namespace: string, name: string): void {
    const names = this.#byNamespace.get(namespace);
    const entry = names?.get(name);
    if (!names || !entry) return;
    names.delete(name);
    if (names.size === 0) this.#byNamespace.delete(namespace);
    this.size--;
    this.#touch(entry);
  }

  /** A copy of one namespace's entries, or of all for "", in no order. */
  values(namespace = ""): CacheEntry[] {
    const entries: CacheEntry[] = [];
    for (const names of namespace ? [this.#byNamespace.get(namespace)] : this.#byNamespace.values()) {
      for (const entry of names?.values() ?? []) entries.push(entry);
    }
    return entries;
  }

  /** By namespace and name. The same array until something changes. */
  sorted(): readonly CacheEntry[] {
    if (!this.#sorted) this.#sorted = this.#sortAll();
    else if (this.#touched.length > 0)
      this.#sorted = this.#merge(this.#sorted, this.#touched.splice(0).sort(order));
    return this.#sorted;
  }

  #touch(entry: CacheEntry): void {
    if (!this.#sorted || this.#touched.push(entry) <= 64 + this.size / 4) return;
    // Sorting again is now as cheap, and old versions must not pile up for a reader that has gone.
    this.#sorted = undefined;
    this.#touched = [];
  }

  #sortAll(): CacheEntry[] {
    const sorted: CacheEntry[] = [];
    for (const namespace of [...this.#byNamespace.keys()].sort()) {
      const entries = [...(this.#byNamespace.get(namespace)?.values() ?? [])];
      for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) sorted.push(entry);
    }
    return sorted;
  }

  #merge(old: readonly CacheEntry[], touched: readonly CacheEntry[]): CacheEntry[] {
    const merged = new Array<CacheEntry>(this.size);
    let [from, to] = [0, 0];
    const copyUpTo = (end: number): void => {
      while (from < end) merged[to++] = old[from++] as CacheEntry;
    };
    touched.forEach((key, i) => {
      if (i > 0 && order(touched[i - 1] as CacheEntry, key) === 0) return;
      copyUpTo(firstNotBefore(old, key, from));
      if (from < old.length && order(old[from] as CacheEntry, key) === 0) from++;
      const current = this.get(key.namespace ?? "", key.name);
      if (current) merged[to++] = current;
    });
    copyUpTo(old.length);
    return merged;
  }
}

function order(a: CacheEntry, b: CacheEntry): number {
  if (a.namespace !== b.namespace) return (a.namespace ?? "") < (b.namespace ?? "") ? -1 : 1;
  return a.name < b.name ? -1 : Number(a.name !== b.name);
}

function firstNotBefore(sorted: readonly CacheEntry[], key: CacheEntry, start: number): number {
  let [low, high] = [start, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (order(sorted[middle] as CacheEntry, key) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
