import type { Change, Failure, PackedObject, SourceProgress } from "../source/change.js";
import type { Column } from "../types.js";
import { Collection } from "./collection.js";
import { type Diff, putEntry, removeEntry } from "./diff.js";
import { CacheEntry, columnsKey } from "./entry.js";

/** One namespace's state, or the whole cluster's for "", as it is saved and restored. */
export interface Saved {
  namespace: string;
  /** Empty if the entries match no one version. */
  resourceVersion: string;
  lastContact: number | undefined;
  columns: readonly Column[] | undefined;
  entries: readonly CacheEntry[];
}

/** What a store's entries are: some of a first list, a saved state, or a state that the server held. */
export type Content = "partial" | "restored" | "synced";

interface Columns {
  definitions: readonly Column[] | undefined;
  key: string;
}

/** How a list that has not ended differs from the committed state. */
interface PendingList {
  written: Collection;
  deleted: Collection;
  columns: Columns;
}

/** What a store must know of its watch's options. */
export interface StoreOptions {
  isTable: boolean;
  /** A new version with the same content is no change. */
  ignoresVersion: boolean;
}

const REMEMBERED_DELETIONS = 1000;
const NO_DIFFS: readonly Diff[] = [];

/**
 * The cache of one namespace, or of all: a reducer over the stream of changes, with no I/O and no timers.
 *
 * Its public fields are the committed state, and only `apply` changes them. A first list is committed
 * as it arrives. A later list waits in `#pending`, which no reader can reach, and is committed whole.
 */
export class Store {
  readonly entries: Collection;
  content: Content;
  /** Where a watch can resume from `entries`, or "". */
  resourceVersion: string;
  /** How the connection stands. */
  progress: SourceProgress;
  /** The last failure, until the connection is live again. */
  failure: Failure | undefined;
  /** The last few objects to be deleted, oldest first. */
  readonly deletedUids = new Set<string>();
  #columns: Columns;
  #pending: PendingList | undefined;
  readonly #options: StoreOptions;

  constructor(options: StoreOptions, saved?: Saved) {
    this.#options = options;
    this.entries = Collection.of(saved?.entries ?? []);
    this.content = saved ? "restored" : "partial";
    this.resourceVersion = saved?.resourceVersion ?? "";
    this.#columns = toColumns(saved?.columns);
    this.progress = {
      state: "connecting",
      attempt: 0,
      loaded: this.entries.size,
      lastContact: saved?.lastContact,
    };
  }

  get columns(): readonly Column[] | undefined {
    return this.#columns.definitions;
  }

  get isTable(): boolean {
    return this.#options.isTable;
  }

  /** Gives what this did to `entries`. */
  apply(change: Change): readonly Diff[] {
    switch (change.type) {
      case "put":
        return this.#put(this.#toEntry(change.object));
      case "delete":
        return this.#delete(change, change.last && this.#toEntry(change.last));
      case "list-end":
        return this.#commitList();
      case "clear":
        return this.#clear();
      case "columns":
        this.#setColumns(toColumns(change.columns));
        break;
      case "list-start":
        this.#startList(change.isWhole ? this.entries.values() : undefined);
        break;
      case "status":
        this.#setProgress(change.progress, change.failures.at(-1));
    }
    return NO_DIFFS;
  }

  /** Forgets any list under way, since another stream takes over from the committed state. */
  abandonList(): void {
    this.#pending = undefined;
  }

  save(namespace: string): Saved {
    const entries = this.entries.values();
    // If the columns changed during a first list, neither set fits every row.
    const fits =
      this.content !== "partial" || entries.every((entry) => CacheEntry.printedFor(entry, this.#columns.key));
    const { resourceVersion, progress } = this;
    return {
      namespace,
      resourceVersion,
      lastContact: progress.lastContact,
      columns: fits ? this.columns : undefined,
      entries,
    };
  }

  /** `unseen` are deleted unless the list has them. */
  #startList(unseen: readonly CacheEntry[] | undefined): void {
    // A list that starts again goes on from the changes of the one before.
    if (this.#pending && !unseen) return;
    const waits = this.content !== "partial" || !!unseen?.length;
    this.#pending = waits
      ? { written: new Collection(), deleted: Collection.of(unseen ?? []), columns: this.#columns }
      : undefined;
  }

  #toEntry({ namespace, name, uid, resourceVersion, template, text, row }: PackedObject): CacheEntry {
    const packed = { template, text, row, columns: (this.#pending?.columns ?? this.#columns).key };
    return new CacheEntry(this.entries.sharedName(namespace), name, uid, resourceVersion, packed);
  }

  #put(entry: CacheEntry): readonly Diff[] {
    const { ignoresVersion } = this.#options;
    if (!this.#pending) {
      this.#reach(entry);
      const diff = putEntry(this.entries, entry, ignoresVersion);
      return diff ? [diff] : NO_DIFFS;
    }
    const { namespace = "", name } = entry;
    const committed = this.entries.get(namespace, name);
    this.#pending.deleted.delete(namespace, name);
    // Dropping an equal entry at once keeps a relist from holding a second copy of the cache.
    if (committed && CacheEntry.same(committed, entry, ignoresVersion))
      this.#pending.written.delete(namespace, name);
    else this.#pending.written.set(entry);
    return NO_DIFFS;
  }

  #delete(key: { namespace: string; name: string }, last: CacheEntry | undefined): readonly Diff[] {
    if (this.#pending) {
      const committed = this.entries.get(key.namespace, key.name);
      this.#pending.written.delete(key.namespace, key.name);
      if (committed) this.#pending.deleted.set(committed);
      return NO_DIFFS;
    }
    if (last) {
      this.#reach(last);
      this.#rememberDeletion(last.uid);
    }
    const diff = removeEntry(this.entries, key, last);
    return diff ? [diff] : NO_DIFFS;
  }

  /** A listener may take a snapshot before the next status. */
  #reach(entry: CacheEntry): void {
    if (this.content !== "partial") this.resourceVersion = entry.resourceVersion;
  }

  #rememberDeletion(uid: string): void {
    if (this.deletedUids.add(uid).size <= 2 * REMEMBERED_DELETIONS) return;
    for (const old of [...this.deletedUids].slice(0, REMEMBERED_DELETIONS)) this.deletedUids.delete(old);
  }

  #setColumns(columns: Columns): void {
    if (this.#pending) this.#pending.columns = columns;
    else if (columns.key !== this.#columns.key) this.#columns = columns;
  }

  #commitList(): readonly Diff[] {
    const pending = this.#pending;
    this.#pending = undefined;
    this.content = "synced";
    // The list's own version comes with the next status.
    this.resourceVersion = "";
    if (pending) this.#setColumns(pending.columns);
    if (this.#options.isTable && !this.columns) this.#columns = toColumns([]);
    if (!pending) return NO_DIFFS;
    return [
      ...pending.deleted.values().map((entry) => removeEntry(this.entries, entry)),
      ...pending.written.values().map((entry) => putEntry(this.entries, entry, this.#options.ignoresVersion)),
    ].filter((diff) => diff !== undefined);
  }

  #clear(): readonly Diff[] {
    this.#pending = undefined;
    this.resourceVersion = "";
    return this.entries.values().flatMap((entry) => removeEntry(this.entries, entry) ?? []);
  }

  #setProgress(progress: SourceProgress, failure: Failure | undefined): void {
    const isLive = progress.state === "live";
    this.progress = { ...progress, lastContact: progress.lastContact ?? this.progress.lastContact };
    this.failure = isLive ? undefined : (failure ?? this.failure);
    this.resourceVersion = progress.resourceVersion || this.resourceVersion;
    if (isLive) this.content = "synced";
  }
}

function toColumns(definitions: readonly Column[] | undefined): Columns {
  return { definitions, key: columnsKey(definitions) };
}
