import type { Entry, KubeObject, LiveThing, Path, WatchStatus } from "../lib/index.js";

/** A path as in `select`, or a pure function of the object. */
export type Key<T = KubeObject, E = Entry<T>> = Path | ((object: T, entry: E) => unknown);

export type GroupKey = string | number | boolean;

/** What a subscriber gets: the result's read methods `R`, in a new frozen value each time. */
export type Reading<R> = R & { readonly status: WatchStatus; readonly ready: boolean };

/** A result with the read methods `R`. Stopping it leaves its sources running. */
export type Live<R> = R & LiveThing<Reading<R>>;

export interface Groups<E = Entry> {
  /** Sorted by namespace and name. The same array until the group changes. */
  get(group: GroupKey | undefined): readonly E[];
  count(group: GroupKey | undefined): number;
  /** Sorted. The same array until a group comes or goes. */
  keys(): readonly GroupKey[];
  sum(group: GroupKey | undefined, key: Key<E extends Entry<infer T> ? T : never, E>): number;
}

export interface Sorted<E = Entry> {
  readonly size: number;
  /** As an array's. */
  slice(start?: number, end?: number): E[];
}

export interface WindowOptions<T = KubeObject, E = Entry<T>> {
  /** As for `sortBy`. Without it, the order is by namespace and name. */
  sort?: Key<T, E> | undefined;
  descending?: boolean | undefined;
  /** Every word must occur, in any letter case, and no word that starts with `!`. */
  search?: string | undefined;
  /** Where `search` looks. By default, in the namespace and the name. */
  searchIn?: readonly Key<T, E>[] | undefined;
  /** How many matching rows come before the first of `rows`. */
  offset?: number | undefined;
  /** The most rows to give. */
  limit: number;
}

export interface Windowed<T = KubeObject, E = Entry<T>> {
  /** The same array until one of them changes. */
  readonly rows: readonly E[];
  /** How many match the search. */
  readonly total: number;
  /** Changes these options, and keeps the others. */
  set(options: Partial<WindowOptions<T, E>>): void;
}

export interface MergedEntry<T = KubeObject> extends Entry<T> {
  /** The name under which its watch was given to `merge`. */
  readonly source: string;
}

export interface Merged<T = KubeObject> {
  readonly size: number;
  /** Sorted by namespace, name and source. The same array until something changes. */
  entries(): readonly MergedEntry<T>[];
}
