import type { Saved } from "../cache/snapshot.js";
import { targetKey } from "../discovery/resolve.js";
import type { Http } from "../net/http.js";
import { onPageEvent, type PageEvent } from "../net/lifecycle.js";
import type { Settings } from "../options/connect.js";
import type { Command } from "../source/source.js";
import { Feed, type FeedQuery, type FeedReader } from "./feed.js";

/** How long a feed outlives its last reader, so that a remounted component does not list again. */
const LINGER_MS = 500;

interface Shared {
  key: string;
  linger?: ReturnType<typeof setTimeout>;
}

/** Every cluster that has a feed. */
export const activeFeeds = new Set<Feeds>();

/** One cluster's feeds: shared between equal watches, and connected only while someone reads. */
export class Feeds {
  readonly settings: Settings;
  readonly #http: Http;
  readonly #byKey = new Map<string, Feed>();
  readonly #shared = new Map<Feed, Shared>();
  #pageAway = false;
  #stopObserving: (() => void) | undefined;

  constructor(http: Http, settings: Settings) {
    this.#http = http;
    this.settings = settings;
  }

  join(reader: FeedReader, query: FeedQuery, label: string, saved: Saved | undefined): Feed {
    const key = JSON.stringify({ ...query, target: targetKey(query.target) });
    let feed = this.#byKey.get(key);
    if (!feed || feed.status.state === "failed") {
      feed = new Feed(query, label, this.#http, this.settings, saved);
      this.#byKey.set(key, feed);
      this.#shared.set(feed, { key });
      this.#stopObserving ??= onPageEvent((event) => this.#onPageEvent(event));
      activeFeeds.add(this);
    }
    clearTimeout(this.#shared.get(feed)?.linger);
    feed.readers.add(reader);
    this.adjust(feed);
    return feed;
  }

  leave(reader: FeedReader, feed: Feed, linger: boolean): void {
    const shared = this.#shared.get(feed);
    if (!feed.readers.delete(reader) || !shared) return;
    if (feed.readers.size > 0) this.adjust(feed);
    else if (linger && feed.status.state === "live")
      shared.linger = setTimeout(() => this.#drop(feed), LINGER_MS);
    else this.#drop(feed);
  }

  /** Connects or disconnects `feed`, after a reader has come, gone, paused or resumed. */
  adjust(feed: Feed): void {
    const wanted = !this.#pageAway && [...feed.readers].some((reader) => !reader.paused);
    feed.send(wanted ? "resume" : "suspend");
  }

  sendAll(command: Command): void {
    for (const feed of this.#shared.keys()) feed.send(command);
  }

  close(): void {
    for (const feed of this.#shared.keys()) this.#drop(feed);
  }

  #drop(feed: Feed): void {
    const shared = this.#shared.get(feed);
    clearTimeout(shared?.linger);
    feed.close();
    this.#shared.delete(feed);
    if (shared && this.#byKey.get(shared.key) === feed) this.#byKey.delete(shared.key);
    if (this.#shared.size > 0) return;
    this.#stopObserving?.();
    this.#stopObserving = undefined;
    this.#pageAway = false;
    activeFeeds.delete(this);
  }

  #onPageEvent(event: PageEvent): void {
    if (event === "network") this.sendAll("recheck");
    if (event === "visible") this.sendAll("wake");
    if (event === "leaving" || event === "slept") this.sendAll("suspend");
    if (event === "leaving" || event === "back" || event === "slept") {
      this.#pageAway = event === "leaving";
      for (const feed of this.#shared.keys()) this.adjust(feed);
    }
    for (const feed of [...this.#shared.keys()]) feed.announce();
  }
}
