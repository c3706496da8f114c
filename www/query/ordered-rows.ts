import { SortedList } from "./sorted-list.js";

/** Rows in one order, and those of them that pass a test. A row must not change while it is among them. */
export class OrderedRows<R> {
  readonly all: SortedList<R>;
  /** The rows that pass. With no test it is `all` itself. */
  view: SortedList<R>;
  #passes: ((row: R) => boolean) | undefined;

  constructor(compare: (a: R, b: R) => number) {
    this.view = this.all = new SortedList(compare);
  }

  /** Tells whether the row is in view. */
  add(row: R): boolean {
    return this.#edit("put", row);
  }

  /** Tells whether the row was in view. */
  delete(row: R): boolean {
    return this.#edit("remove", row);
  }

  /** With `isNarrower`, no row can pass that is out of view now, so those are not tested. */
  setTest(passes: ((row: R) => boolean) | undefined, isNarrower: boolean): void {
    this.view = passes ? (isNarrower ? this.view : this.all).filter(passes) : this.all;
    this.#passes = passes;
  }

  #edit(method: "put" | "remove", row: R): boolean {
    this.all[method](row);
    if (!this.#passes) return true;
    const passes = this.#passes(row);
    if (passes) this.view[method](row);
    return passes;
  }
}
