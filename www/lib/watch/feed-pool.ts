import type { Clock } from "../live/clock.js";
import type { PageEvent } from "../net/lifecycle.js";
import type { Settings } from "../options/connect.js";
import type { Session } from "../persist/session.js";
import { narrowerSource } from "../source/narrower-source.js";
import { narrowing } from "../source/narrowing.js";
import type { Lens } from "../source/retell.js";
import { type Command, type OpenSource, queryKey, type SourceQuery } from "../source/source.js";
import type { Saved, Store } from "../store/store.js";
import { Feed, type FeedReader } from "./feed.js";
import { KeptFeeds } from "./kept.js";

/** How long a feed outlives its last reader, so that a remounted component does not list again. */
const LINGER_MS = 500;

/** A feed that holds the answer to a query. */
interface Found {
  feed: Feed;
  lens: Lens;
}

interface Shared {
  key: string;
  /** The wider feed that it began with. */
  wider: Feed | undefined;
  cancelLinger?: () => void;
}

/** One cluster's feeds: shared between equal watches, and connected only while someone reads. */
export class FeedPool {
  readonly #byKey = new Map<string, Feed>();
  readonly #shared = new Map<Feed, Shared>();
  readonly #kept: KeptFeeds;
  #isPageAway = false;

  constructor(
    private readonly open: OpenSource,
    private readonly settings: Settings,
    private readonly clock: Clock,
    session: Session,
  ) {
    this.#kept = new KeptFeeds(settings.keepMs, session, clock);
  }

  /** If there is no equal feed, the new one fills the store that `createStore` gives. That is told of any kept rows. */
  join(reader: FeedReader, query: SourceQuery, createStore: (kept: Saved | undefined) => Store): Feed {
    const key = queryKey(query);
    let feed = this.#byKey.get(key);
    if (!feed || feed.store.progress.state === "failed") {
      const kept = this.#kept.take(key)?.store.save(query.namespace);
      const wider = this.#findWider(query);
      feed = new Feed(query, createStore(kept), this.#startingWith(wider), this.settings.log, !!kept);
      this.#byKey.set(key, feed);
      this.#shared.set(feed, { key, wider: wider?.feed });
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

  /** Whether a running or kept feed has a newer state than the one that is stored under `name`. */
  holds(name: string): boolean {
    return [...this.#shared.keys(), ...this.#kept.feeds].some((feed) => feed.isPersistedAs(name));
  }

  sendAll(command: Command): void {
    for (const feed of this.#shared.keys()) feed.send(command);
  }

  onPageEvent(event: PageEvent): void {
    if (event === "beat") this.#kept.dropIfSignedOut();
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
    this.#kept.clear();
  }

  /** The smallest that is live. */
  #findWider(query: SourceQuery): Found | undefined {
    let found: Found | undefined;
    for (const feed of this.#shared.keys()) {
      const isSmaller = !found || feed.store.entries.size < found.feed.store.entries.size;
      const lens = isSmaller && feed.mayFeedOthers && narrowing(feed.query, query);
      if (lens) found = { feed, lens };
    }
    return found;
  }

  /** Only a feed's first source is a wider feed, so two never wait for each other. */
  #startingWith(wider: Found | undefined): OpenSource {
    return (query, reader) => {
      const source = wider ? narrowerSource(wider.feed, wider.lens, reader) : this.open(query, reader);
      wider = undefined;
      return source;
    };
  }

  #drop(feed: Feed): void {
    const shared = this.#shared.get(feed);
    shared?.cancelLinger?.();
    feed.close();
    this.#shared.delete(feed);
    for (const [other, its] of this.#shared) {
      if (its.wider !== feed) continue;
      its.wider = undefined;
      // It would connect only to linger.
      if (other.readers.length === 0) this.#drop(other);
    }
    if (shared && this.#byKey.get(shared.key) === feed) {
      this.#byKey.delete(shared.key);
      this.#kept.add(shared.key, feed);
    }
    if (this.#shared.size === 0) this.#isPageAway = false;
  }
}
