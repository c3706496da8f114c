import type { ReactiveControllerHost } from "lit";
import type { Column, WatchOptions, WatchStatus } from "../lib/index.js";
import { Feed, type Query } from "../ui/feed.js";
import { rowTest } from "../ui/row-index.js";
import { type Layout, layOut } from "./fields.js";
import { MAX_LAG_MS, Rows } from "./rows.js";

export interface Arrangement {
  readonly wide: boolean;
  readonly namespace: boolean;
  readonly sort: string;
  readonly filter: string;
  readonly problems: boolean;
}

export interface TableHooks {
  query(): Query | undefined;
  arrangement(): Arrangement;
  /** The rows have changed. This comes often, so the host chooses when to draw. */
  changed(): void;
}

/** The printed cells and the one field that an exact age needs: no spec or status crosses the wire. */
const CELLS_ONLY: WatchOptions = { as: "table", select: ["metadata.creationTimestamp"] };

/** A table watch, as sorted and filtered rows. */
export class TableFeed {
  readonly feed: Feed;
  readonly rows: Rows;
  readonly #hooks: TableHooks;
  #namespaced = false;
  #caughtUp = false;
  #arranged:
    | { columns: readonly Column[] | undefined; shape: string; layout: Layout; sort: string }
    | undefined;
  #test = "";

  constructor(host: ReactiveControllerHost, hooks: TableHooks) {
    this.#hooks = hooks;
    // In a flood, every drawing may fall just after a batch, and so never see the backlog empty.
    this.rows = new Rows(hooks.changed, () => this.#checkCaughtUp());
    this.feed = new Feed(host, {
      query() {
        const query = hooks.query();
        return query && { ...query, options: { ...query.options, ...CELLS_ONLY } };
      },
      restart: (watch) => {
        this.rows.clear();
        this.#namespaced = this.#caughtUp = false;
        this.#arranged = undefined;
        watch?.on("batch", (batch) => {
          this.#namespaced ||= Boolean(batch[0]?.namespace);
          this.#arrange();
          this.rows.apply(batch);
        });
      },
    });
    host.addController({ hostUpdate: () => this.#arrange() });
  }

  /** The watch's status, except that it is not `live` until the rows have caught up with it. */
  get status(): WatchStatus {
    this.#checkCaughtUp();
    const { status } = this.feed;
    return status.state === "live" && !this.#caughtUp ? { ...status, state: "syncing" } : status;
  }

  /** Rows catch up when no change waits, and stay so until changes have waited too long. */
  #checkCaughtUp(): void {
    const { lag } = this.rows;
    const live = this.feed.status.state === "live";
    this.#caughtUp = live && (lag === undefined || (this.#caughtUp && lag < MAX_LAG_MS));
  }

  #arrange(): void {
    const { wide, namespace, sort, filter, problems } = this.#hooks.arrangement();
    const test = `${problems} ${filter}`;
    if (test !== this.#test) this.rows.setTest(rowTest(filter, problems));
    this.#test = test;

    const columns = this.feed.watch?.columns;
    const show = { wide, namespace: namespace && this.#namespaced };
    const shape = `${show.wide} ${show.namespace}`;
    const old = this.#arranged;
    const sameLayout = old !== undefined && old.columns === columns && old.shape === shape;
    if (sameLayout && old.sort === sort) return;
    const layout = sameLayout ? old.layout : layOut(columns ?? [], show);
    this.#arranged = { columns, shape, layout, sort };
    this.rows.arrange(layout, sort);
  }
}
