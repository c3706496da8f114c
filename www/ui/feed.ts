import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { Cluster, Watch, WatchOptions, WatchStatus } from "../lib/index.js";

export interface Query {
  readonly cluster: Cluster;
  readonly resource: string;
  readonly options: WatchOptions;
}

export interface FeedHooks {
  /** What to watch now, asked before every render. It may throw, as `connect` does for a bad URL. */
  query(): Query | undefined;
  /** The last watch has gone, and this one, if any, takes its place. */
  restart(watch: Watch | undefined): void;
}

const NOT_STARTED: WatchStatus = { state: "connecting", attempt: 0, loaded: 0 };

/** Keeps one watch open for as long as its element is in the page, and renders the element every second. */
export class Feed implements ReactiveController {
  watch: Watch | undefined;
  /** What `watch` was started with. */
  query: Query | undefined;
  /** Why the watch could not start: a wrong option. */
  mistake: string | undefined;
  readonly #host: ReactiveControllerHost;
  readonly #hooks: FeedHooks;
  #key: string | undefined;
  #ticker: ReturnType<typeof setInterval> | undefined;

  constructor(host: ReactiveControllerHost, hooks: FeedHooks) {
    this.#host = host;
    this.#hooks = hooks;
    host.addController(this);
  }

  get status(): WatchStatus {
    return this.watch?.status ?? NOT_STARTED;
  }

  readonly retry = (): void => this.watch?.retry();

  hostConnected(): void {
    this.#ticker = setInterval(() => document.hidden || this.#host.requestUpdate(), 1000);
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    this.#follow(undefined);
  }

  hostUpdate(): void {
    // An update that was already due still runs after the element has left the page.
    if (this.#ticker === undefined) return;
    try {
      this.#follow(this.#hooks.query());
    } catch (error) {
      if (this.watch) this.#follow(undefined);
      this.#key = undefined;
      this.mistake = error instanceof Error ? error.message : String(error);
    }
  }

  #follow(query: Query | undefined): void {
    const key = JSON.stringify([query?.resource, query?.options]);
    if (key === this.#key && query?.cluster === this.query?.cluster) return;
    const old = this.watch;
    // Started before the old one stops, so that whatever the two share stays open.
    this.watch = query?.cluster.watch(query.resource, query.options);
    old?.stop();
    this.#key = key;
    this.query = query;
    this.mistake = undefined;
    this.#hooks.restart(this.watch);
    let last: string | undefined;
    this.watch?.on("status", ({ state }) => {
      // While data flows only the counts move, and those are drawn along with the data.
      if (state !== last || (state !== "live" && state !== "syncing")) this.#host.requestUpdate();
      last = state;
    });
  }
}
