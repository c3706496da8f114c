import type { ReactiveControllerHost } from "lit";
import type { Cluster, Watch, WatchOptions, WatchStatus } from "../lib/index.js";
import { makeStatus } from "../lib/live/status.js";
import { Keeper } from "./keeper.js";

export interface WatchQuery {
  readonly cluster: Cluster;
  readonly resource: string;
  readonly options: WatchOptions;
}

export interface KeptWatchHooks {
  /** What to watch now, asked before every render. It may throw, as `connect` does for a bad URL. */
  query(): WatchQuery | undefined;
  /** The last watch has gone, and this one, if any, takes its place. */
  restart(watch: Watch | undefined): void;
}

const NOT_STARTED = /* @__PURE__ */ makeStatus("connecting");

/** A `Keeper` of one watch, which renders its element when the status changes. */
export class KeptWatch {
  /** What `watch` was started with. */
  query: WatchQuery | undefined;
  readonly #keeper: Keeper<Watch>;

  constructor(host: ReactiveControllerHost, hooks: KeptWatchHooks) {
    let wanted: WatchQuery | undefined;
    this.#keeper = new Keeper(host, {
      key() {
        wanted = hooks.query();
        return [wanted?.cluster, wanted?.resource, JSON.stringify(wanted?.options)];
      },
      start: () => wanted?.cluster.watch(wanted.resource, wanted.options),
      replaced: (watch) => {
        this.query = watch && wanted;
        hooks.restart(watch);
        let last: string | undefined;
        watch?.on("status", ({ state }) => {
          // While data flows only the counts move, and those are drawn along with the data.
          if (state !== last || (state !== "live" && state !== "syncing")) host.requestUpdate();
          last = state;
        });
      },
    });
  }

  get watch(): Watch | undefined {
    return this.#keeper.value;
  }

  /** Why the watch could not start: a wrong option. */
  get mistake(): string | undefined {
    return this.#keeper.mistake;
  }

  get status(): WatchStatus {
    return this.watch?.status ?? NOT_STARTED;
  }

  readonly retry = (): void => this.watch?.retry();
}
