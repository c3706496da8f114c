import type { Entry, Watch, WatchStatus } from "../lib/index.js";
import { Life } from "../lib/live/life.js";
import { memoLast, sameItems } from "../lib/live/memo.js";
import { Display } from "./display.js";
import { RankIndex } from "./rank-index.js";
import { shownEntry } from "./slot.js";
import { membersOf, tableOf } from "./source.js";
import type { Table } from "./table.js";
import type { Live, Merged, MergedEntry, Reading, Windowed, WindowOptions } from "./types.js";
import { NO_OPTIONS, readPlan, type WindowPlan } from "./window-options.js";

/** A source with no more objects than this is read at the start, so that a first subscriber gets its rows. */
const SMALL_SOURCE = 1000;

type Page = Pick<Windowed, "rows" | "total">;

class RowWindow {
  readonly life: Life<Reading<Windowed>>;
  readonly #display: Display<RankIndex>;
  #plan: WindowPlan;
  /** As of the last time that the shown index was whole. */
  #page: Page = { rows: Object.freeze([]), total: 0 };
  #toldPage = this.#page;

  constructor(table: Table, plan: WindowPlan) {
    this.#plan = plan;
    const display = new Display(table, this.#newIndex(), () => this.#tell());
    this.#display = display;
    const value = memoLast((page: Page, status: WatchStatus, ready: boolean) =>
      Object.freeze({ ...page, set: this.set, status, ready }),
    );
    this.life = new Life<Reading<Windowed>>({
      name: { resource: "windowOf", noun: "query" },
      status: () => display.status,
      readiness: () => display.readiness,
      value: (status, ready) => value(this.#page, status, ready),
      retry() {
        for (const [, watch] of table.members) watch.retry();
      },
      release: () => display.stop(),
    });
    if (table.members.reduce((size, [, watch]) => size + watch.size, 0) <= SMALL_SOURCE) this.read();
    this.life.start();
    this.#tell();
  }

  /** The page for the present options, with any work that it needs done now. */
  read(): Page {
    this.#display.table.catchUp(this.#display.next);
    this.#turnPage();
    return this.#page;
  }

  readonly set = (options: unknown): void => {
    const [display, old] = [this.#display, this.#plan];
    this.#plan = readPlan(options, old, display.table.members);
    if (this.life.end) return;
    const isNewOrder = this.#plan.keys !== old.keys;
    if (isNewOrder) display.replace(this.#newIndex());
    for (const index of display.indexes) index.setSearch(this.#plan.search);
    if (isNewOrder) display.table.update();
    this.#tell();
  };

  #newIndex(): RankIndex {
    const index = new RankIndex(this.#plan.keys);
    index.setSearch(this.#plan.search);
    return index;
  }

  #turnPage(): void {
    if (!this.#display.settle()) return;
    const { offset, limit } = this.#plan;
    const { view } = this.#display.shown.rows;
    const rows = view.slice(offset, offset + limit).map(shownEntry);
    const old = this.#page;
    const isSame = sameItems(rows, old.rows);
    if (isSame && view.size === old.total) return;
    this.#page = { rows: isSame ? old.rows : Object.freeze(rows), total: view.size };
  }

  #tell(): void {
    this.#turnPage();
    if (this.#page !== this.#toldPage) this.life.queueValue();
    this.#toldPage = this.#page;
    if (this.#display.table.isStopped) this.life.stop();
    else this.life.update();
  }
}

/**
 * The rows on screen, out of any number: sorted, searched, and cut to a page.
 *
 *     const table = windowOf(pods, { sort: "spec.nodeName", limit: 50 });
 *     table.set({ search: "web", offset: 0 });
 */
export function windowOf<T>(source: Watch<T>, options: WindowOptions<NoInfer<T>>): Live<Windowed<T>>;
export function windowOf<T>(
  source: Live<Merged<T>>,
  options: WindowOptions<NoInfer<T>, MergedEntry<NoInfer<T>>>,
): Live<Windowed<T, MergedEntry<T>>>;
export function windowOf<T>(
  source: Watch<T> | Live<Merged<T>>,
  options: WindowOptions<NoInfer<T>>,
): Live<Windowed<T>>;
export function windowOf(source: object, options: unknown): unknown {
  const plan = readPlan(options, NO_OPTIONS, membersOf(source, "source"));
  const window = new RowWindow(tableOf(source), plan);
  return window.life.expose({
    get rows(): readonly Entry[] {
      return window.read().rows;
    },
    get total(): number {
      return window.read().total;
    },
    set: window.set,
  });
}
