// Work that is done again when what it read has changed, so that a change costs only what depends on it.

interface Bucket<V> {
  readonly values: Map<string, V>;
  readonly readers: Set<Reaction>;
  /** Removes it from its index if it has neither values nor readers. */
  tidy(): void;
}

/** The reactions that are due, in the order in which they became so. */
export class Agenda {
  readonly due = new Set<Reaction>();
  /** The one whose reads are being recorded. */
  running: Reaction | undefined;

  /** Runs reactions until none is due, and yields after each. */
  *settle(): Generator<void> {
    for (const reaction of this.due) yield reaction.run();
  }
}

/** A function that runs again when a key that it read from an `Index` changes. */
export class Reaction {
  #read: Bucket<unknown>[] = [];
  #changed: string[] = [];
  readonly #agenda: Agenda;
  readonly #work: (changed: readonly string[]) => void;

  /** `work` gets the ids of the values that have changed since it last ran. Its first run is due at once. */
  constructor(agenda: Agenda, work: (changed: readonly string[]) => void) {
    this.#agenda = agenda;
    this.#work = work;
    this.wake();
  }

  wake(changedId?: string): void {
    if (changedId !== undefined) this.#changed.push(changedId);
    this.#agenda.due.add(this);
  }

  run(): void {
    const outer = this.#agenda.running;
    this.stop();
    this.#agenda.running = this;
    try {
      this.#work(this.#changed.splice(0));
    } finally {
      this.#agenda.running = outer;
    }
  }

  dependOn(bucket: Bucket<unknown>): void {
    if (!bucket.readers.has(this)) this.#read.push(bucket);
    bucket.readers.add(this);
  }

  stop(): void {
    this.#agenda.due.delete(this);
    for (const bucket of this.#read.splice(0)) {
      bucket.readers.delete(this);
      bucket.tidy();
    }
  }
}

const NOTHING: ReadonlyMap<string, never> = new Map<string, never>();

export const isSameList = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((one, index) => one === b[index]);

/** Values, each with an id and filed under any number of keys. */
export class Index<V> {
  readonly #buckets = new Map<string, Bucket<V>>();
  readonly #filed = new Map<string, { keys: readonly string[]; value: V }>();
  readonly #agenda: Agenda;

  constructor(agenda: Agenda) {
    this.#agenda = agenda;
  }

  /** The values under `key`, by id. The running reaction now depends on them. */
  get(key: string): ReadonlyMap<string, V> {
    const { running } = this.#agenda;
    running?.dependOn(this.#bucket(key));
    return this.#buckets.get(key)?.values ?? NOTHING;
  }

  first(key: string): V | undefined {
    return this.get(key).values().next().value;
  }

  /** The values that are under every one of `keys`. */
  *common(keys: readonly string[]): Generator<V> {
    const [smallest = NOTHING, ...others] = keys.map((key) => this.get(key)).sort((a, b) => a.size - b.size);
    for (const [id, value] of smallest) if (others.every((values) => values.has(id))) yield value;
  }

  /** The value with this id. Nothing comes to depend on it. */
  peek(id: string): V | undefined {
    return this.#filed.get(id)?.value;
  }

  set(id: string, keys: readonly string[], value: V): void {
    const old = this.#filed.get(id);
    if (old && old.value === value && isSameList(old.keys, keys)) return;
    this.delete(id);
    this.#filed.set(id, { keys, value });
    for (const key of keys) this.#bucket(key).values.set(id, value);
    this.touch(id);
  }

  delete(id: string): void {
    this.touch(id);
    for (const key of this.#filed.get(id)?.keys ?? []) {
      const bucket = this.#buckets.get(key);
      bucket?.values.delete(id);
      bucket?.tidy();
    }
    this.#filed.delete(id);
  }

  /** Wakes all that depend on this value, as if it had changed. */
  touch(id: string): void {
    for (const key of this.#filed.get(id)?.keys ?? [])
      for (const reader of this.#buckets.get(key)?.readers ?? []) reader.wake(id);
  }

  hasReaders(key: string): boolean {
    return Boolean(this.#buckets.get(key)?.readers.size);
  }

  #bucket(key: string): Bucket<V> {
    const known = this.#buckets.get(key);
    if (known) return known;
    const [values, readers] = [new Map<string, V>(), new Set<Reaction>()];
    const tidy = (): void => void (values.size + readers.size === 0 && this.#buckets.delete(key));
    const bucket = { values, readers, tidy };
    this.#buckets.set(key, bucket);
    return bucket;
  }
}

/** One value that reactions can depend on. */
export class Cell<V> {
  readonly #index: Index<V>;

  constructor(agenda: Agenda, value: V) {
    this.#index = new Index(agenda);
    this.set(value);
  }

  /** Nothing comes to depend on it. */
  get value(): V {
    return this.#index.peek("") as V;
  }

  get(): V {
    return this.#index.first("") as V;
  }

  set(value: V): void {
    this.#index.set("", [""], value);
  }
}
