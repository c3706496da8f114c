import { Collection } from "../cache/collection.js";
import type { CacheEntry } from "../cache/entry.js";
import type { Saved } from "../cache/snapshot.js";
import type { Kinds } from "../discovery/discovery.js";
import type { KubetideError } from "../error.js";
import { isRefusal } from "../fault.js";
import type { Column, WatchStatus } from "../types.js";
import type { Feed, FeedQuery, FeedReader } from "./feed.js";
import type { Feeds } from "./feeds.js";
import { makeStatus } from "./status.js";
import type { View } from "./view.js";

/** One namespace of one watch, or all for "": it carries a feed's changes into the view. */
export class Scope implements FeedReader {
  readonly namespace: string;
  feed: Feed | undefined;
  /** As of what the view shows. */
  resourceVersion = "";
  columns: readonly Column[] | undefined;
  /** The server's first full state has been shown. */
  delivered = false;
  refusal: KubetideError | undefined;
  /** For when the kind goes missing. */
  nextKinds: (() => Promise<Kinds>) | undefined;
  /** The view has had a full state, perhaps a snapshot's. */
  #whole: boolean;
  /** The view has missed changes, and must be compared with the feed as a whole. */
  #behind = true;
  #saved: Saved | undefined;
  readonly #view: View;
  readonly #feeds: Feeds;
  readonly #notify: (error?: KubetideError) => void;

  constructor(
    namespace: string,
    view: View,
    feeds: Feeds,
    notify: (error?: KubetideError) => void,
    saved?: Saved,
  ) {
    this.namespace = namespace;
    this.#view = view;
    this.#feeds = feeds;
    this.#notify = notify;
    this.#saved = saved;
    this.#whole = saved !== undefined;
    this.resourceVersion = saved?.resourceVersion ?? "";
    this.columns = saved?.columns;
    view.restore(saved?.entries ?? []);
  }

  get paused(): boolean {
    return this.#view.frozen;
  }

  get status(): WatchStatus {
    const saved = this.#saved;
    const status =
      this.feed?.status ??
      makeStatus("connecting", { lastContact: saved?.lastContact, loaded: saved?.entries.length });
    const { state } = status;
    if (state === "live" && this.#behind) return { ...status, state: this.#whole ? "stale" : "syncing" };
    return this.#whole && (state === "connecting" || state === "syncing")
      ? { ...status, state: "stale" }
      : status;
  }

  attach(query: Omit<FeedQuery, "namespace">, label: string): void {
    this.detach(false);
    this.feed = this.#feeds.join(this, { ...query, namespace: this.namespace }, label, this.#saved);
    this.#saved = undefined;
    this.#behind = true;
  }

  /** The feed's cache stays readable for `save`. */
  detach(linger: boolean): void {
    if (this.feed) this.#feeds.leave(this, this.feed, linger);
  }

  /** After a pause, a resume or a new filter. */
  invalidate(): void {
    this.#behind = true;
    if (this.feed) this.#feeds.adjust(this.feed);
  }

  save(): Saved {
    const empty = { resourceVersion: "", lastContact: undefined, columns: undefined, entries: [] };
    return this.feed?.save() ?? this.#saved ?? { namespace: this.namespace, ...empty };
  }

  changed(namespace: string, name: string, entry?: CacheEntry, last?: CacheEntry): void {
    if (this.#behind) this.catchUp();
    if (this.#behind) return;
    this.columns = this.feed?.columns;
    this.resourceVersion = this.feed?.resourceVersion || this.resourceVersion;
    this.#view.show(!this.#whole, namespace, name, entry, last);
  }

  replaced(): void {
    // A first list has been shown as it came.
    this.#behind ||= this.#whole || !this.feed?.synced;
    this.catchUp();
  }

  progressed(error?: KubetideError): void {
    if (error && isRefusal(error)) this.refusal = error;
    this.catchUp();
    this.#notify(error);
  }

  /**
   * Brings the view up to the feed, unless that would swap a full state for part of one. With `now`
   * it does not wait for a list to end, which in an outage may be never.
   */
  catchUp(now = false): void {
    const { feed } = this;
    if (this.paused) return;
    if (!feed) {
      if (this.#saved) this.#view.showAll(false, this.namespace, Collection.of(this.#saved.entries));
      return;
    }
    if ((feed.holding && !now) || (this.#whole && !feed.whole)) return;
    this.columns = feed.columns;
    if (this.#behind) {
      this.#behind = false;
      this.#view.showAll(!this.#whole, this.namespace, feed.cache);
    }
    // A listener may have paused the watch meanwhile.
    if (this.#behind) return;
    this.resourceVersion = feed.resourceVersion || this.resourceVersion;
    this.#whole ||= feed.whole;
    this.delivered ||= feed.synced;
  }
}
