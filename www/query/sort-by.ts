import type { Entry, Watch } from "../lib/index.js";
import { compareValues, type Reader, readerOf, type Value } from "./key.js";
import { liveResult } from "./result.js";
import { compareSlots, type Slot } from "./slot.js";
import type { Index } from "./slots.js";
import { SortedList } from "./sorted-list.js";
import { membersOf, tableOf } from "./source.js";
import type { Key, Live, Merged, MergedEntry, Sorted } from "./types.js";

export interface SortOptions {
  descending?: boolean | undefined;
}

/** Stands for a missing value in `#ranks`, where `undefined` means that the slot is not listed. */
const MISSING = null;

/** Several numbers are added. Of other values, the first counts. */
function rankOf(values: readonly Value[]): Value | typeof MISSING {
  if (values.length < 2 || !values.every((value) => typeof value === "number")) return values[0] ?? MISSING;
  const sum = values.reduce((total, value) => total + value);
  return Number.isNaN(sum) ? MISSING : sum;
}

class SortIndex implements Index {
  readonly list: SortedList<Slot>;
  /** By slot id. */
  readonly #ranks: (Value | typeof MISSING | undefined)[] = [];
  readonly #read: Reader;

  constructor(read: Reader, direction: 1 | -1) {
    this.#read = read;
    this.list = new SortedList((a, b) => {
      const first = this.#ranks[a.id] ?? MISSING;
      const second = this.#ranks[b.id] ?? MISSING;
      if (first === second) return compareSlots(a, b);
      if (first === MISSING || second === MISSING) return first === MISSING ? 1 : -1;
      return direction * compareValues(first, second);
    });
  }

  put(slot: Slot): void {
    const rank = rankOf(this.#read(slot));
    if (rank === this.#ranks[slot.id]) return;
    if (this.#ranks[slot.id] !== undefined) this.list.remove(slot);
    this.#ranks[slot.id] = rank;
    this.list.put(slot);
  }

  remove(slot: Slot): void {
    this.list.remove(slot);
    this.#ranks[slot.id] = undefined;
  }
}

function directionOf(options: unknown = {}): 1 | -1 {
  const isObject = typeof options === "object" && options !== null;
  const { descending = false, ...others } = (isObject ? options : {}) as SortOptions;
  const [other] = Object.keys(others);
  if (isObject && other === undefined && typeof descending === "boolean") return descending ? -1 : 1;
  const unknown = other === undefined ? "" : `\`${other}\` is unknown. `;
  throw new TypeError(`kubetide: ${unknown}The options of \`sortBy\` are { descending: true or false }.`);
}

/**
 * Keeps the objects of a watch or a merge in the order of a key.
 *
 *     sortBy(pods, "status.containerStatuses.restartCount", { descending: true }).slice(0, 10);
 */
export function sortBy<T>(
  source: Watch<T>,
  key: Key<NoInfer<T>>,
  options?: SortOptions,
): Live<Sorted<Entry<T>>>;
export function sortBy<T>(
  source: Live<Merged<T>>,
  key: Key<NoInfer<T>, MergedEntry<NoInfer<T>>>,
  options?: SortOptions,
): Live<Sorted<MergedEntry<T>>>;
export function sortBy<T>(
  source: Watch<T> | Live<Merged<T>>,
  key: Key<NoInfer<T>>,
  options?: SortOptions,
): Live<Sorted<Entry<T>>>;
export function sortBy(source: object, key: unknown, options?: SortOptions): unknown {
  const index = new SortIndex(readerOf(key, membersOf(source, "source")), directionOf(options));
  const table = tableOf(source);
  return liveResult<Sorted>("sortBy", table, index, {
    get size() {
      table.catchUp(index);
      return index.list.size;
    },
    slice(start = 0, end = Infinity) {
      table.catchUp(index);
      const place = (at: number): number => (at <= -1 ? index.list.size : 0) + (Math.trunc(at) || 0);
      return index.list.slice(Math.max(0, place(start)), place(end)).map((slot) => slot.shown);
    },
  });
}
