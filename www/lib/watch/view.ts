import type { WatchPlan } from "../options/watch.js";
import type { Failure } from "../source/change.js";
import type { SourceQuery } from "../source/source.js";
import { Collection } from "../store/collection.js";
import { type Diff, putEntry, removeEntry } from "../store/diff.js";
import type { CacheEntry } from "../store/entry.js";
import { type Content, type Saved, Store } from "../store/store.js";
import type { Column } from "../types.js";
import type { Feed, FeedReader } from "./feed.js";
import type { FeedPool } from "./feed-pool.js";

/** Where a view's news goes. */
export interface ViewReader {
  /** Queues the events for one change. No listener runs until `flush`. */
  changed(diff: Diff, isFirstState: boolean): void;
  flush(): void;
  progressed(view: View, failures: readonly Failure[]): void;
}

/** How a watch wants its objects shown. */
export interface Presentation {
  /** Paused or over: what is shown must not change. */
  isFrozen: boolean;
  /** It never throws. */
  filter: ((entry: CacheEntry) => boolean) | undefined;
}

/**
 * What one watch shows of one namespace, or of all for "".
 *
 * With no filter and no pause it shows its store's own collection. Otherwise it keeps a copy.
 */
export class View implements FeedReader {
  readonly namespace: string;
  shown: Collection;
  /** These three are as of what is shown. */
  content: Content = "partial";
  resourceVersion = "";
  columns: readonly Column[] | undefined;
  /** The store that is shown. It is the feed's, unless that would swap a full state for part of one. */
  store: Store;
  feed: Feed | undefined;
  /** When it began to show a saved state. */
  restoredAt: number | undefined;

  /** The owner of `presentation` may change it, and then calls `refresh`. */
  constructor(
    namespace: string,
    private readonly plan: WatchPlan,
    private readonly presentation: Readonly<Presentation>,
    private readonly feeds: FeedPool,
    private readonly reader: ViewReader,
  ) {
    this.namespace = namespace;
    this.store = new Store(plan.selection);
    this.shown = this.store.entries;
  }

  get label(): string {
    return this.plan.label;
  }

  get isPaused(): boolean {
    return this.presentation.isFrozen;
  }

  /** Shows a saved state, or nothing, until a feed has a full one. */
  restore(saved: Saved | undefined, now: number): void {
    this.restoredAt = now;
    this.#setStore(new Store(this.plan.selection, saved));
    this.refresh();
  }

  attach(query: Omit<SourceQuery, "namespace">, now: number): Feed {
    const isFirst = !this.feed;
    this.detach(false);
    const createStore = (kept: Saved | undefined): Store => {
      if (kept) this.restoredAt = now;
      return isFirst && !kept ? this.store : new Store(query.selection, kept);
    };
    this.feed = this.feeds.join(this, { ...query, namespace: this.namespace }, createStore);
    this.refresh();
    return this.feed;
  }

  /** What is shown stays readable. */
  detach(mayLinger: boolean): void {
    if (!this.feed?.readers.includes(this)) return;
    this.#keepCopy();
    this.feeds.leave(this, this.feed, mayLinger);
  }

  /** Brings what is shown up to date with the store, the filter and the pause, by the net change. */
  refresh(): void {
    if (this.feed?.readers.includes(this)) this.feeds.adjust(this.feed);
    const { isFrozen, filter } = this.presentation;
    if (isFrozen || filter) this.#keepCopy();
    if (isFrozen) return;
    if (this.#mayShowFeed()) this.#setStore(this.feed?.store ?? this.store);
    const source = this.store.entries;
    if (this.shown !== source) {
      for (const before of this.shown.values())
        if (!source.get(before.namespace ?? "", before.name)) this.#showInCopy({ before, after: undefined });
      for (const after of source.values()) this.#showInCopy({ before: undefined, after });
    }
    if (!filter) this.shown = source;
    this.#noteStore();
  }

  committed(diffs: readonly Diff[]): void {
    if (this.isPaused) return;
    if (this.store !== this.feed?.store) {
      if (this.#mayShowFeed()) this.refresh();
      return;
    }
    for (const diff of diffs) {
      if (this.shown === this.store.entries) this.reader.changed(diff, this.content === "partial");
      else this.#showInCopy(diff);
    }
    this.#noteStore();
  }

  flush(): void {
    this.reader.flush();
  }

  progressed(failures: readonly Failure[]): void {
    if (this.feed?.readers.includes(this)) this.reader.progressed(this, failures);
  }

  #mayShowFeed(): boolean {
    return this.store.content === "partial" || this.feed?.store.content !== "partial";
  }

  #setStore(store: Store): void {
    if (store !== this.store) this.#keepCopy();
    this.store = store;
  }

  #keepCopy(): void {
    if (this.shown === this.store.entries) this.shown = Collection.of(this.shown.values());
  }

  /** An object that fails the filter is deleted from the copy, with the state in which it failed. */
  #showInCopy({ before, after, last = after }: Diff): void {
    const passes = after && (this.presentation.filter?.(after) ?? true);
    const key = after ?? before;
    const diff = passes
      ? putEntry(this.shown, after, this.plan.selection.ignoresVersion)
      : key && removeEntry(this.shown, key, last);
    if (diff) this.reader.changed(diff, this.content === "partial");
  }

  #noteStore(): void {
    this.content = this.store.content;
    this.columns = this.store.columns;
    this.resourceVersion = this.store.resourceVersion || this.resourceVersion;
  }
}
