import type { ReactiveControllerHost } from "lit";
import type { Column, Entry, Watch, WatchStatus } from "../lib/index.js";
import type { KubetideColumn } from "./column-types.js";
import { pathsFor } from "./evidence.js";
import { type Layout, layOut, shapeOf } from "./fields.js";
import { KeptWatch, type WatchQuery } from "./kept-watch.js";
import { Rows } from "./rows.js";

export interface Arrangement {
  readonly wide: boolean;
  readonly namespace: boolean;
  readonly sort: string;
  readonly filter: string;
  readonly problems: boolean;
  /** The page's own choice of columns. A new list makes their `value` functions run again. */
  readonly chosen?: readonly KubetideColumn[];
}

export interface TableHooks {
  query(): WatchQuery | undefined;
  arrangement(): Arrangement;
  /** The rows have changed. This comes often, so the host chooses when to draw. */
  changed(): void;
  /** The query is for other objects now, and the old rows have gone. */
  cleared?(): void;
  /** This object's row has gone. `byEvent` is false if it was only missing from a new watch. */
  removed?(entry: Entry, byEvent: boolean): void;
}

/** How often a kind is listed if it, or the user's role, allows no watch. */
export const POLL_MS = 15_000;
const NO_COLUMNS: readonly Column[] = [];
const NO_CHOICE: readonly KubetideColumn[] = [];

/** Whether two queries are for the same objects, though perhaps for other fields of them. */
function sameObjects(a: WatchQuery | undefined, b: WatchQuery | undefined): boolean {
  const key = (query?: WatchQuery): string =>
    JSON.stringify([query?.resource, { ...query?.options, select: 0 }]);
  return a?.cluster === b?.cluster && key(a) === key(b);
}

/** A table watch, as sorted and filtered rows. */
export class TableRows {
  readonly kept: KeptWatch;
  readonly rows: Rows;
  readonly #hooks: TableHooks;
  #query: WatchQuery | undefined;
  #columns: readonly Column[] | undefined;
  #namespaced = false;
  /** The state after the last update of the rows. */
  #state: string | undefined;
  #arranged:
    | { columns: readonly Column[] | undefined; shape: string; layout: Layout; sort: string }
    | undefined;

  constructor(host: ReactiveControllerHost, hooks: TableHooks) {
    this.#hooks = hooks;
    this.rows = new Rows({
      changed: hooks.changed,
      updating: () => this.#arrange(),
      updated: () => {
        const { state } = this.status;
        if (state !== this.#state) host.requestUpdate();
        this.#state = state;
      },
      removed: (entry, byEvent) => hooks.removed?.(entry, byEvent),
    });
    this.kept = new KeptWatch(host, {
      query: () => this.#tableQuery(),
      restart: (watch) => this.#restart(watch),
    });
    host.addController({ hostUpdate: () => this.#arrange() });
  }

  /** The watch's status, except that it is not `live` until the rows have caught up with it. */
  get status(): WatchStatus {
    return this.rows.status ?? this.kept.status;
  }

  #tableQuery(): WatchQuery | undefined {
    const query = this.#hooks.query();
    if (!query) return undefined;
    const { chosen = NO_CHOICE } = this.#hooks.arrangement();
    const select = [...pathsFor(query.resource), ...chosen.flatMap(({ path }) => (path ? [path] : []))];
    return { ...query, options: { ...query.options, as: "table", select, pollMs: POLL_MS } };
  }

  #restart(watch: Watch | undefined): void {
    const onlyPathsDiffer = sameObjects(this.#query, this.kept.query);
    this.#query = this.kept.query;
    this.#arranged = this.#state = undefined;
    const keepsRows = onlyPathsDiffer && watch !== undefined;
    this.rows.follow(watch, keepsRows);
    if (keepsRows) return;
    this.#namespaced = false;
    this.#columns = undefined;
    this.#hooks.cleared?.();
  }

  #arrange(): void {
    const { wide, namespace, sort, filter, problems, chosen = NO_CHOICE } = this.#hooks.arrangement();
    this.rows.setTest({ filter, problemsOnly: problems });
    this.#namespaced ||= this.rows.isNamespaced;
    const columns = this.kept.watch?.columns ?? this.#columns;
    this.#columns = columns;
    const show = {
      wide,
      namespace: namespace && this.#namespaced,
      chosen,
      resource: this.#query?.resource ?? "",
    };
    const shape = `${show.wide} ${show.namespace} ${shapeOf(chosen)}`;
    const old = this.#arranged;
    const sameLayout = old !== undefined && old.columns === columns && old.shape === shape;
    const layout = sameLayout ? old.layout : layOut(columns ?? NO_COLUMNS, show);
    const newValues = layout.chosen !== chosen && chosen.some(({ value, sortValue }) => value ?? sortValue);
    layout.chosen = chosen;
    if (sameLayout && old.sort === sort && !newValues) return;
    this.#arranged = { columns, shape, layout, sort };
    this.rows.arrange(layout, sort);
  }

  /** Why any of the page's columns is left out. It is too early to tell until the server has named its own. */
  get columnMistakes(): readonly string[] {
    return this.#columns ? this.rows.shown.layout.mistakes : [];
  }
}
