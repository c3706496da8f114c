import type { Entry } from "../lib/index.js";
import { compareEntries, Slot } from "./slot.js";

/** A structure that a query keeps over the slots of a table. */
export interface Index {
  /** The slot is new to this index, or has a new entry. */
  put(slot: Slot): void;
  remove(slot: Slot): void;
}

/** One slot for each entry of one watch. */
export class Slots {
  readonly #source: string | undefined;
  readonly #ids: Ids;
  readonly #byEntry = new Map<Entry, Slot>();
  #entries: readonly Entry[] = [];
  /** The array that `#entries` is a copy of. */
  #given: readonly Entry[] | undefined;

  constructor(source: string | undefined, ids: Ids) {
    this.#source = source;
    this.#ids = ids;
  }

  /** In order, which is quickest for a sorted list. It must not run during `moveTo`. */
  *[Symbol.iterator](): Iterator<Slot> {
    for (const entry of this.#entries) yield this.#byEntry.get(entry) as Slot;
  }

  /**
   * Goes from the watch's earlier entries to `next`, and yields after each change to the indexes. Both are
   * sorted, and an entry keeps its identity until it changes, so an unchanged one costs one comparison.
   */
  *moveTo(given: readonly Entry[], indexes: ReadonlySet<Index>): Generator<void> {
    if (given === this.#given) return;
    this.#given = given;
    // The page has the same array, and may sort it in place, before this call or after it.
    const [old, next] = [this.#entries, given.slice()];
    if (!isSorted(next, old)) next.sort(compareEntries);
    for (let from = 0, to = 0; ; ) {
      const same = sameRun(old, from, next, to);
      from += same;
      to += same;
      const before = old[from];
      const after = next[to];
      if (!before && !after) break;
      const order = !after ? -1 : !before ? 1 : compareEntries(before, after);
      if (order <= 0) from++;
      if (order >= 0) to++;
      this.#change(order <= 0 ? before : undefined, order >= 0 ? after : undefined, indexes);
      yield;
    }
    this.#entries = next;
  }

  #change(before: Entry | undefined, after: Entry | undefined, indexes: ReadonlySet<Index>): void {
    const slot = before
      ? (this.#byEntry.get(before) as Slot)
      : new Slot(this.#ids.take(), this.#source, after as Entry);
    if (before) this.#byEntry.delete(before);
    if (after) {
      slot.entry = after;
      this.#byEntry.set(after, slot);
      for (const index of indexes) index.put(slot);
    } else {
      for (const index of indexes) index.remove(slot);
      this.#ids.release(slot.id);
    }
  }
}

/** A run that `entries` shares with `sorted` needs no comparing. */
function isSorted(entries: readonly Entry[], sorted: readonly Entry[]): boolean {
  for (let from = 0, to = 0; to < entries.length; ) {
    const [previous, entry, known] = [entries[to - 1], entries[to] as Entry, sorted[from]];
    if (previous && compareEntries(previous, entry) >= 0) return false;
    const same = sameRun(sorted, from, entries, to);
    const order = known ? compareEntries(known, entry) : 1;
    from += same || Number(order <= 0);
    to += same || Number(order >= 0);
  }
  return true;
}

/** How many entries are the same in both arrays, from these places on. */
function sameRun(a: readonly Entry[], inA: number, b: readonly Entry[], inB: number): number {
  const most = Math.min(a.length - inA, b.length - inB);
  let length = 0;
  while (length < most && a[inA + length] === b[inB + length]) length++;
  return length;
}

/** Gives out small numbers, and takes them back for reuse. */
export class Ids {
  readonly #free: number[] = [];
  #count = 0;

  take(): number {
    return this.#free.pop() ?? this.#count++;
  }

  release(id: number): void {
    this.#free.push(id);
  }
}
