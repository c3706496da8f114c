import type { KubetideError, WatchStatus } from "../lib/index.js";
import { memoLast } from "../lib/live/memo.js";
import { asShown, withoutLive } from "../lib/live/status.js";
import type { Index, Slot } from "./slot.js";
import type { Table } from "./table.js";

/** An index that can take the place of another of its kind. */
export interface Replaceable<I> extends Index {
  readonly size: number;
  /** As `put`, but it may reuse what `earlier` has read of this slot. */
  adopt(slot: Slot, earlier: I): void;
}

/**
 * The index that a screen shows of a table. Another order is built behind it, and takes its place once it is
 * whole. `windowOf` and the widget both stand on this.
 */
export class Display<I extends Replaceable<I>> {
  readonly table: Table;
  shown: I;
  /** The one that is being built, or else `shown`. */
  next: I;
  /** The table's readiness and status when `shown` was last whole. */
  readiness: boolean | KubetideError = false;
  #status: WatchStatus | undefined;
  readonly #syncing = memoLast(withoutLive);
  readonly #onUpdate: () => void;

  /** `onUpdate` is called after each update of the table. */
  constructor(table: Table, first: I, onUpdate: () => void) {
    this.table = table;
    this.shown = this.next = first;
    this.#onUpdate = onUpdate;
    this.#attach(first);
  }

  /** It is `live` only once `shown` holds what the watches held when they were. */
  get status(): WatchStatus {
    const { status } = this.table;
    return asShown(status, this.#status ?? this.#syncing(status, "syncing"));
  }

  get indexes(): ReadonlySet<I> {
    return new Set([this.shown, this.next]);
  }

  replace(index: I): void {
    this.#attach(index);
    if (this.next !== this.shown) this.table.detach(this.next);
    this.next = index;
    if (this.shown.size === 0) this.#showNext();
  }

  /** Shows the next index if that is whole, and tells whether the shown one is. */
  settle(): boolean {
    const { table } = this;
    if (table.isWhole(this.next)) this.#showNext();
    if (!table.isWhole(this.shown)) return false;
    [this.readiness, this.#status] = [table.readiness, table.status];
    return true;
  }

  stop(): void {
    for (const index of this.indexes) this.table.detach(index);
  }

  #attach(index: I): void {
    const tell = (): void => {
      this.settle();
      this.#onUpdate();
    };
    this.table.attach(index, tell, (slot) => index.adopt(slot, this.shown));
  }

  #showNext(): void {
    if (this.shown !== this.next) this.table.detach(this.shown);
    this.shown = this.next;
  }
}
