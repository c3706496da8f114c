import { targetKey } from "../discovery/resolve.js";
import type { Clock } from "../live/clock.js";
import type { PageEvent } from "../net/lifecycle.js";
import type { Settings } from "../options/connect.js";
import type { Command, OpenSource, SourceQuery } from "../source/source.js";
import type { Store } from "../store/store.js";
import { Feed, type FeedReader } from "./feed.js";

/** How long a feed outlives its last reader, so that a remounted component does not list again. */
const LINGER_MS = 500;

interface Shared {
  key: string;
  cancelLinger?: () => void;
}

/** One cluster's feeds: shared between equal watches, and connected only while someone reads. */
export class FeedPool {
  readonly #byKey = new Map<string, Feed>();
  readonly #shared = new Map<Feed, Shared>();
  #isPageAway = false;

  constructor(
    private readonly open: OpenSource,
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  /** If there is no equal feed, the new one fills the store that `createStore` gives. */
  join(reader: FeedReader, query: SourceQuery, createStore: () => Store): Feed {
    // Only a whole object says what kind it is. For the other forms, the core goes by the target.
    const kind = query.selection.form.startsWith("metadata") && query.target.kind;
    const key = JSON.stringify({ ...query, target: targetKey(query.target), kind });
    let feed = this.#byKey.get(key);
    if (!feed || feed.store.progress.state === "failed") {
      feed = new Feed(query, createStore(), this.open, this.settings.log);
      this.#byKey.set(key, feed);
      this.#shared.set(feed, { key });
    }
    this.#shared.get(feed)?.cancelLinger?.();
    feed.readers = [...feed.readers, reader];
    this.adjust(feed);
    return feed;
  }

  leave(reader: FeedReader, feed: Feed, mayLinger: boolean): void {
    const shared = this.#shared.get(feed);
    feed.readers = feed.readers.filter((other) => other !== reader);
    if (!shared) return;
    if (feed.readers.length > 0) this.adjust(feed);
    else if (mayLinger && feed.store.progress.state === "live")
      shared.cancelLinger = this.clock.after(LINGER_MS, () => this.#drop(feed));
    else this.#drop(feed);
  }

  /** Connects or disconnects `feed`, after a reader has come, gone, paused or resumed. */
  adjust(feed: Feed): void {
    const isWanted = !this.#isPageAway && feed.readers.some((reader) => !reader.isPaused);
    feed.send(isWanted ? "resume" : "suspend");
  }

  /** Whether a running feed has a newer state than the one that is stored under `name`. */
  holds(name: string): boolean {
    return [...this.#shared.keys()].some((feed) => feed.isPersistedAs(name));
  }

  sendAll(command: Command): void {
    for (const feed of this.#shared.keys()) feed.send(command);
  }

  onPageEvent(event: PageEvent): void {
    if (event === "network") this.sendAll("recheck");
    if (event === "visible") this.sendAll("wake");
    if (event === "hidden" || event === "leaving") for (const feed of this.#shared.keys()) feed.saveNow();
    if (event === "leaving" || event === "slept") this.sendAll("suspend");
    if (event === "leaving" || event === "back" || event === "slept") {
      this.#isPageAway = event === "leaving";
      for (const feed of this.#shared.keys()) this.adjust(feed);
    }
  }

  close(): void {
    for (const feed of this.#shared.keys()) this.#drop(feed);
  }

  #drop(feed: Feed): void {
    const shared = this.#shared.get(feed);
    shared?.cancelLinger?.();
    feed.close();
    this.#shared.delete(feed);
    if (shared && this.#byKey.get(shared.key) === feed) this.#byKey.delete(shared.key);
    if (this.#shared.size === 0) this.#isPageAway = false;
  }
}
