import type { KubetideError } from "../error.js";
import type { WatchPlan } from "../options/watch.js";
import type { Problem } from "../source/change.js";
import { Collection } from "../store/collection.js";
import { type Diff, putEntry, removeEntry } from "../store/diff.js";
import type { CacheEntry } from "../store/entry.js";
import { type Content, type Saved, Store } from "../store/store.js";
import type { Column } from "../types.js";
import type { Feed, FeedQuery, FeedReader } from "./feed.js";
import type { Feeds } from "./feeds.js";
import type { Facts } from "./status.js";

/** What a view needs of its watch. */
export interface ViewOwner {
  readonly plan: WatchPlan;
  readonly feeds: Feeds;
  /** Paused or over: what is shown must not change. */
  isFrozen(): boolean;
  /** The watch's filter, if it has one. It never throws. */
  filter(): ((entry: CacheEntry) => boolean) | undefined;
  /** Queues the events for one change. No listener runs until `flush`. */
  changed(diff: Diff, isFirstState: boolean): void;
  flush(): void;
  explain(problem: Problem, view: View): KubetideError;
  progressed(view: View, errors: readonly KubetideError[]): void;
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
  #restoredAt: number | undefined;
  #error: { problem: Problem; error: KubetideError } | undefined;
  readonly #owner: ViewOwner;

  constructor(namespace: string, owner: ViewOwner) {
    this.namespace = namespace;
    this.#owner = owner;
    this.store = new Store(owner.plan.selection);
    this.shown = this.store.entries;
  }

  get label(): string {
    return this.#owner.plan.label;
  }

  get isPaused(): boolean {
    return this.#owner.isFrozen();
  }

  /** The part of the status's facts that the view knows. */
  facts(): Omit<Facts, "isPaused" | "staleAfterMs"> {
    const { progress, problem } = (this.feed ?? this).store;
    return {
      progress: { ...progress, lastContact: progress.lastContact ?? this.store.progress.lastContact },
      error: problem && this.#explain(problem),
      isLagging: problem?.cause === "behind" || problem?.cause === "list-expired",
      hasState: this.content !== "partial",
      restoredAt: this.content === "restored" ? this.#restoredAt : undefined,
      isInterrupted: this.feed?.isInterrupted,
    };
  }

  /** Shows a saved state, or nothing, until a feed has a full one. */
  restore(saved: Saved | undefined): void {
    this.#restoredAt = Date.now();
    this.#setStore(new Store(this.#owner.plan.selection, saved));
    this.refresh();
  }

  attach(query: Omit<FeedQuery, "namespace">): Feed {
    const isFirst = !this.feed;
    this.detach(false);
    const createStore = (): Store => (isFirst ? this.store : new Store(query.selection));
    this.feed = this.#owner.feeds.join(this, { ...query, namespace: this.namespace }, createStore);
    this.refresh();
    return this.feed;
  }

  /** What is shown stays readable. */
  detach(mayLinger: boolean): void {
    if (!this.feed?.readers.includes(this)) return;
    this.#keepCopy();
    this.#owner.feeds.leave(this, this.feed, mayLinger);
  }

  /** Brings what is shown up to date with the store, the filter and the pause, by the net change. */
  refresh(): void {
    if (this.feed?.readers.includes(this)) this.#owner.feeds.adjust(this.feed);
    const [isFrozen, filter] = [this.#owner.isFrozen(), this.#owner.filter()];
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
    if (this.#owner.isFrozen()) return;
    if (this.store !== this.feed?.store) {
      if (this.#mayShowFeed()) this.refresh();
      return;
    }
    for (const diff of diffs) {
      if (this.shown === this.store.entries) this.#owner.changed(diff, this.content === "partial");
      else this.#showInCopy(diff);
    }
    this.#noteStore();
  }

  flush(): void {
    this.#owner.flush();
  }

  progressed(problems: readonly Problem[]): void {
    if (this.feed?.readers.includes(this))
      this.#owner.progressed(
        this,
        problems.map((problem) => this.#explain(problem)),
      );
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
    const passes = after && (this.#owner.filter()?.(after) ?? true);
    const key = after ?? before;
    const diff = passes
      ? putEntry(this.shown, after, this.#owner.plan.selection.ignoresVersion)
      : key && removeEntry(this.shown, key, last);
    if (diff) this.#owner.changed(diff, this.content === "partial");
  }

  #noteStore(): void {
    this.content = this.store.content;
    this.columns = this.store.columns;
    this.resourceVersion = this.store.resourceVersion || this.resourceVersion;
  }

  /** Each watch words a shared feed's problem for itself, once. */
  #explain(problem: Problem): KubetideError {
    if (this.#error?.problem !== problem)
      this.#error = { problem, error: this.#owner.explain(problem, this) };
    return this.#error.error;
  }
}
