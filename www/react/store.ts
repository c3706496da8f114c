import type { Cluster, Entry, Resource, Watch, WatchOptions, WatchStatus } from "../lib/index.js";
import type { UseWatchResult } from "./types.js";

type Parts<T> = Pick<UseWatchResult<T>, "entries" | "columns" | "status" | "ready">;

const NONE: readonly never[] = Object.freeze([]);
const CONNECTING: WatchStatus = Object.freeze({ state: "connecting", attempt: 0, loaded: 0 });
const STOPPED: WatchStatus = Object.freeze({ state: "stopped", attempt: 0, loaded: 0 });

/**
 * One query, in the shape that `useSyncExternalStore` takes.
 *
 * Making one starts nothing, since React may render and then throw the result away: the watch lives from
 * `subscribe` until its clean-up.
 */
export class WatchStore<T> {
  readonly #start: (() => Watch<T>) | undefined;
  readonly #first: UseWatchResult<T>;
  readonly #items = new WeakMap<readonly Entry<T>[], readonly T[]>([[NONE, NONE]]);
  #result: UseWatchResult<T>;
  #watch: Watch<T> | undefined;
  #filter: WatchOptions<T>["filter"];

  constructor(
    cluster: Cluster | null | undefined,
    resource: Resource | null | undefined,
    options: WatchOptions<T>,
  ) {
    this.#filter = options.filter;
    if (cluster && resource !== null && resource !== undefined) {
      this.#start = () => cluster.watch(resource, { ...options, filter: this.#filter });
    }
    const status = resource === null || resource === undefined ? STOPPED : CONNECTING;
    this.#result = this.#first = this.#describe({ entries: NONE, columns: undefined, status, ready: false });
  }

  readonly current = (): UseWatchResult<T> => this.#result;
  readonly initial = (): UseWatchResult<T> => this.#first;
  readonly #retry = (): void => this.#watch?.retry();

  readonly subscribe = (notify: () => void): (() => void) => {
    const watch = this.#start?.();
    if (!watch) return () => {};
    this.#watch = watch;
    let ready = false;
    const refresh = (): void => {
      if (this.#watch !== watch) return;
      const { columns, status } = watch;
      const entries = watch.entries();
      ready ||= status.state === "live";
      const last = this.#result;
      if (
        last.entries === entries &&
        last.columns === columns &&
        last.status === status &&
        last.ready === ready
      )
        return;
      this.#result = this.#describe({ entries, columns, status, ready });
      notify();
    };
    watch.on("batch", refresh);
    watch.on("status", refresh);
    const becomeReady = (): void => {
      ready = true;
      refresh();
    };
    // A refusal reaches the component through the status.
    watch.ready.then(becomeReady, () => {});
    return () => {
      this.#watch = undefined;
      watch.stop();
    };
  };

  setFilter(filter: WatchOptions<T>["filter"]): void {
    if (filter === this.#filter) return;
    this.#filter = filter;
    this.#watch?.setFilter(filter);
  }

  #describe(parts: Parts<T>): UseWatchResult<T> {
    const cache = this.#items;
    const { entries } = parts;
    return {
      ...parts,
      retry: this.#retry,
      get items() {
        const items = cache.get(entries) ?? entries.map((entry) => entry.object);
        cache.set(entries, items);
        return items;
      },
    };
  }
}
